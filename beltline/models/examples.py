"""What a method learns from."""

from dataclasses import dataclass, replace

import numpy as np

from beltline.spectra.arrays import Floats, Integers
from beltline.spectra.pixels import Pixels
from beltline.spectra.preprocessing import Bands


@dataclass(frozen=True)
class Scene:
    """Labelled pixels among their neighbours."""

    pixels: Pixels
    # For each pixel, the row of `Examples.spectra` that it is part of, or -1 if it is only context.
    owner: Integers


@dataclass(frozen=True)
class Examples:
    bands: Bands
    classes: tuple[str, ...]
    spectra: Floats  # (rows, bands): a table's rows, or the mean spectra of pieces in scenes
    labels: Integers  # (rows,) index into classes; every class occurs
    groups: Integers  # (rows,) rows of one physical object share a number
    scenes: tuple[Scene, ...] = ()  # none for a table

    @property
    def is_reflectance(self) -> bool:
        """False for a table in per cent, in counts, or of spectra that were centred."""
        return bool(self.scenes) or bool(0.005 < np.median(self.spectra.mean(axis=1)) < 1.2)

    def take(self, rows: Integers) -> "Examples":
        """Only these rows. The pixels of the others stay in the scenes, as unlabelled context."""
        renumbered = np.full(len(self.labels) + 1, -1)  # the last entry keeps -1 as it is
        renumbered[rows] = np.arange(len(rows))
        return replace(
            self,
            spectra=self.spectra[rows],
            labels=self.labels[rows],
            groups=self.groups[rows],
            scenes=tuple(Scene(scene.pixels, renumbered[scene.owner]) for scene in self.scenes),
        )


def balanced_sample(labels: Integers, most: int, rng: np.random.Generator) -> Integers:
    """Sorted positions of up to `most` labels, with an equal allowance for each class."""
    present = np.unique(labels)
    allowance = max(1, most // len(present))
    chosen = [rng.permutation(np.flatnonzero(labels == label))[:allowance] for label in present]
    return np.sort(np.concatenate(chosen))
