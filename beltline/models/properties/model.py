"""A trained model of a numeric property, and its estimates."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.ndimage import uniform_filter1d

from beltline.models import container
from beltline.models.learners.novelty import nearest_distance
from beltline.models.properties.curves import Ensemble
from beltline.models.properties.intervals import HeldOut, Margins
from beltline.models.properties.packing import pack
from beltline.spectra.arrays import Floats, Integers, Mask
from beltline.spectra.preprocessing import Bands, has_shape
from beltline.spectra.resampling import resample

BATCH = 1024  # spectra estimated at once, to bound memory
SMOOTHED_BANDS = 5


@dataclass(frozen=True)
class Estimator:
    """An ensemble for each finish, and a linear rule that chooses among them."""

    ensembles: tuple[Ensemble, ...]
    finish_slopes: Floats  # (finishes, features of `appearance`)
    finish_biases: Floats
    remembered: Floats  # the `shapes` of training spectra

    def __call__(self, bands: Bands, spectra: Floats) -> tuple[Floats, Integers, Floats]:
        """Each spectrum's value, its finish, and its distance from the training set."""
        finish = (appearance(bands, spectra) @ self.finish_slopes.T + self.finish_biases).argmax(1)
        values = np.empty(len(spectra))
        for each in np.unique(finish):
            values[finish == each] = self.ensembles[each](bands, spectra[finish == each])
        return values, finish, nearest_distance(shapes(bands, spectra), self.remembered)


@dataclass(frozen=True)
class Estimates:
    """NaN for a flat or empty spectrum."""

    value: Floats
    low: Floats
    high: Floats
    finish: Integers  # index into the model's finishes
    novelty: Floats  # distance from the training set, 1 at the edge of the model's domain

    @property
    def in_domain(self) -> Mask:
        return self.novelty <= 1


@dataclass(frozen=True, eq=False)
class PropertyModel:
    target: str
    sensor: str
    method: str
    bands: Bands
    finishes: tuple[str, ...]  # ("",) if one ensemble serves all
    estimator: Estimator = field(repr=False)
    margins: Margins
    domain_distance: float
    held_out: HeldOut = field(repr=False)
    provenance: dict[str, Any]

    @cached_property
    def digest(self) -> str:
        return container.digest(*pack(self, without="provenance"))


def estimate(model: PropertyModel, axis: Floats, spectra: Floats) -> Estimates:
    spectra = np.atleast_2d(np.asarray(spectra, float))
    spectra = resample(np.where(has_shape(spectra)[:, None], spectra, 0), axis, model.bands)
    value, distance = np.full((2, len(spectra)), np.nan)
    finish = np.zeros(len(spectra), int)
    shaped = np.flatnonzero(has_shape(spectra[:, model.bands.selected]))
    for start in range(0, len(shaped), BATCH):
        rows = shaped[start : start + BATCH]
        value[rows], finish[rows], distance[rows] = model.estimator(model.bands, spectra[rows])
    novelty = distance / model.domain_distance
    low, high = model.margins.around(value, finish, novelty <= 1)
    return Estimates(value, low, high, finish, novelty)


def shapes(bands: Bands, spectra: Floats) -> Floats:
    return bands.standardise(uniform_filter1d(spectra, SMOOTHED_BANDS))


def appearance(bands: Bands, spectra: Floats) -> Floats:
    """Clear objects differ from white ones in brightness and contrast, which SNV removes."""
    seen = spectra[:, bands.selected]
    levels = np.log(np.column_stack([np.abs(seen).mean(axis=1), seen.std(axis=1)]))
    return np.hstack([levels, shapes(bands, spectra)])
