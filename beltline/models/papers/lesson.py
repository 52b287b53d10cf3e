"""A bounded sample of labelled pixels, or of a table's rows, as a paper's method learns from it."""

from dataclasses import dataclass

import numpy as np

from beltline.models.examples import Examples, balanced_sample
from beltline.models.papers.scaling import Scaling, surround_usable
from beltline.spectra.arrays import Floats, Integers
from beltline.spectra.surroundings import lone_pixels


@dataclass(frozen=True)
class Lesson:
    pixels: Floats  # (pixels, bands), scaled: the examples and their neighbours
    patches: Integers  # (examples, side, side): rows of `pixels`
    labels: Integers  # every class occurs
    groups: Integers
    epochs: int | None = None  # if the user has set them

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def spectra(self) -> Floats:
        """Each example's own."""
        middle = self.patches.shape[1] // 2
        return self.pixels[self.patches[:, middle, middle]]


def draw_lesson(
    examples: Examples, scaling: Scaling, rings: int, most: int, rng: np.random.Generator
) -> Lesson:
    if not examples.scenes:
        rows = balanced_sample(examples.labels, most, rng)
        uniform = lone_pixels(len(rows), rings).patches(np.arange(len(rows)))
        spectra = scaling.of_spectra(examples.spectra[rows])
        return Lesson(spectra, uniform, examples.labels[rows], examples.groups[rows])

    owner = np.concatenate([scene.owner for scene in examples.scenes])
    labelled = np.flatnonzero(owner >= 0)
    drawn = np.zeros(len(owner), bool)
    drawn[labelled[balanced_sample(examples.labels[owner[labelled]], most, rng)]] = True
    ends = np.cumsum([len(scene.owner) for scene in examples.scenes])
    pixels: list[Floats] = []
    patches = []
    for scene, here in zip(examples.scenes, np.split(drawn, ends[:-1]), strict=True):
        surroundings, usable = surround_usable(scene.pixels, rings)
        seen, places = np.unique(
            surroundings.patches(np.flatnonzero(here[usable])), return_inverse=True
        )
        patches.append(places + sum(map(len, pixels)))
        pixels.append(scaling.of_pixels(scene.pixels, np.flatnonzero(usable)[seen]))
    rows = owner[drawn]
    return Lesson(
        np.vstack(pixels), np.vstack(patches), examples.labels[rows], examples.groups[rows]
    )
