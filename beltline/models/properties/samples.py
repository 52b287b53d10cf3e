"""What a property model learns from: spectra with a laboratory's values."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from beltline.errors import InputError
from beltline.formats.spectra import merge_labels
from beltline.models.validation.evaluation import FOLDS, grouped_splits
from beltline.spectra.arrays import Array, Floats, Integers
from beltline.spectra.preprocessing import Bands, has_shape

FEWEST_SAMPLES = 10  # with fewer, no 90% interval can be calibrated

Splits = list[tuple[Integers, Integers]]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Samples:
    target: str
    sensor: str
    bands: Bands
    spectra: Floats  # (rows, bands): a table's rows, or the median spectra of pieces
    values: Floats
    names: Array  # of each row's physical sample
    finishes: Array  # of each row: "white", "clear", ..., or "" throughout
    clustered: Floats | None = None  # (rows, 15, bands), for pieces

    @property
    def groups(self) -> Integers:
        return np.unique(self.names, return_inverse=True)[1]

    @property
    def count(self) -> int:
        return len(np.unique(self.names))

    def take(self, rows: Array) -> "Samples":
        return replace(
            self,
            spectra=self.spectra[rows],
            values=self.values[rows],
            names=self.names[rows],
            finishes=self.finishes[rows],
            clustered=None if self.clustered is None else self.clustered[rows],
        )

    def by_sample(self, values: Floats) -> Floats:
        """The mean over each sample's rows, in the order of `groups`."""
        return np.bincount(self.groups, values) / np.bincount(self.groups)

    def splits(self, rng: np.random.Generator, folds: int = FOLDS) -> Splits:
        """Folds of whole samples, each with low and high values and with every finish."""
        finish = np.unique(self.finishes, return_inverse=True)[1]
        order = np.lexsort((self.by_sample(self.values), self.by_sample(finish.astype(float))))
        strata = np.minimum(np.argsort(order) // folds, max(self.count // folds - 1, 0))
        return grouped_splits(self.groups, strata[self.groups], rng, folds)


def gather_samples(
    bands: Bands,
    spectra: ArrayLike,
    values: ArrayLike,
    names: ArrayLike | None = None,
    finishes: ArrayLike | None = None,
    *,
    target: str = "value",
    sensor: str = "nir",
    clustered: Floats | None = None,
) -> Samples:
    """Check what a user brings, once. Without `names`, each row is a sample of its own."""
    spectra, values = np.asarray(spectra, float), np.asarray(values, float)
    names = _labels(np.arange(len(values)) + 1 if names is None else names)
    finishes = np.char.lower(_labels([""] * len(values) if finishes is None else finishes))
    if spectra.shape != (len(values), len(bands.axis)) or {len(names), len(finishes)} != {
        len(values)
    }:
        raise InputError(
            f"Expected a row of {len(bands.axis)} bands, a sample and a finish for each of "
            f"{len(values)} values, but found spectra of shape {spectra.shape}, {len(names)} "
            f"samples and {len(finishes)} finishes."
        )
    usable = np.isfinite(values) & has_shape(spectra[:, bands.selected])
    if not usable.all():
        log.warning(
            "Left out %d of %d spectra: they are flat, incomplete or have no value.",
            (~usable).sum(),
            len(values),
        )
    samples = Samples(target, sensor, bands, spectra, values, names, finishes, clustered)
    return _checked(samples.take(usable))


def _labels(given: ArrayLike | Sequence[str]) -> Array:
    return np.array(merge_labels(map(str, np.asarray(given))), str)


def _checked(samples: Samples) -> Samples:
    if samples.count < FEWEST_SAMPLES:
        raise InputError(
            f"A model of {samples.target!r} needs at least {FEWEST_SAMPLES} samples to calibrate "
            f"its 90% intervals, but there are {samples.count}. Measure more samples."
        )
    if np.ptp(samples.values) == 0:
        raise InputError(
            f"Every sample has the same {samples.target!r}. There is nothing to learn."
        )
    if (blank := samples.finishes == "").any() and not blank.all():
        raise InputError(
            f"The sample {str(samples.names[blank][0])!r} has no finish (such as white or clear), "
            "but others do. Give one for every sample, or for none."
        )
    return samples
