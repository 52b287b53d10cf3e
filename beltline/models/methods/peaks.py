"""Stergiou et al. (2025): gradient boosting on which Raman peaks are present.

The paper has no `unknown`, so that comes from the same library as the default's.
"""

from typing import Any

import numpy as np
from lightgbm import Dataset, train
from scipy.signal import find_peaks, savgol_filter

from beltline.errors import InputError
from beltline.models.examples import Examples
from beltline.models.learners import raman_library
from beltline.models.learners.boosting import pack_trees, unpack_trees
from beltline.models.learners.raman_library import RamanScorer, build_library, look_up
from beltline.models.methods import Weights
from beltline.spectra.arrays import Floats, Integers, Mask
from beltline.spectra.preprocessing import Bands
from beltline.spectra.raman_cleaning import Cleaner
from beltline.spectra.raman_matching import fingerprint

UNKNOWN_BETWEEN = raman_library.UNKNOWN_BETWEEN
DEGREE = 3  # of both the baseline and the smoothing
WINDOW = 11  # bands; the paper gives none
PROMINENCE = 100  # counts, which ties a model to one exposure
THRESHOLD = 0.3
STAGES = 150
BOOSTING = {
    "objective": "multiclass",
    "learning_rate": 0.1,
    "max_depth": 3,
    "min_data_in_leaf": 1,
    "min_data_in_bin": 1,
    "num_threads": 1,
    "verbosity": -1,
}
REPORTED = 10


def fit(examples: Examples, rng: np.random.Generator) -> Weights:
    prints = fingerprint(Cleaner(examples.bands)(examples.spectra))
    present = peaks_present(examples.bands, examples.spectra)
    features = select_peaks(present, examples.labels)
    if not len(features):
        raise InputError(
            f"No peak with a prominence of {PROMINENCE} counts tells these classes apart. The "
            "method `peaks` needs spectra in raw counts; the default takes any scale."
        )
    settings = BOOSTING | {"num_class": len(examples.classes)}
    trees = train(settings, Dataset(present[:, features].astype(float), examples.labels), STAGES)
    return {
        "features": features,
        "trees": pack_trees(trees),
        "library": build_library(prints, examples.labels, rng),
    }


def peaks_present(bands: Bands, spectra: Floats) -> Mask:
    """For each spectrum and band, whether a prominent peak has its top there."""
    powers = np.vander((bands.axis - bands.axis.mean()) / np.ptp(bands.axis), DEGREE + 1)
    basis = np.linalg.qr(powers).Q
    corrected = spectra - spectra @ basis @ basis.T
    smooth = savgol_filter(corrected, WINDOW, DEGREE, mode="nearest")
    present = np.zeros(spectra.shape, bool)
    for row, spectrum in zip(present, smooth, strict=True):
        row[find_peaks(spectrum, prominence=PROMINENCE)[0]] = True
    return present & bands.selected


def select_peaks(present: Mask, labels: Integers) -> Integers:
    """Equation 4: peaks that a class never shows, or shows much less often than another."""
    shares = np.array([present[labels == label].mean(axis=0) for label in np.unique(labels)])
    least, most = shares.min(axis=0), shares.max(axis=0)
    return np.flatnonzero(((least == 0) & (most > 0)) | (most - least > THRESHOLD))


class Peaks(RamanScorer):
    def __init__(self, bands: Bands, weights: Weights) -> None:
        self._bands, self._clean = bands, Cleaner(bands)
        self._features, self._library = weights["features"], weights["library"]
        self._trees = unpack_trees(weights["trees"])

    def score_objects(self, spectra: Floats, votes: Floats | None) -> tuple[Floats, Floats]:
        present = peaks_present(self._bands, spectra)[:, self._features]
        distance, _ = look_up(fingerprint(self._clean(spectra)), self._library)
        return self._trees.predict(present.astype(float), num_threads=1), distance

    def describe(self) -> dict[str, Any]:
        """The peaks that the trees lean on most, with each one's share of their gain."""
        gains, shifts = self._trees.feature_importance("gain"), self._bands.axis[self._features]
        return {
            "important_peaks": [
                {"shift_per_cm": float(shifts[n]), "importance": float(gains[n] / gains.sum())}
                for n in np.argsort(-gains)[:REPORTED]
                if gains[n] > 0
            ]
        }


load = Peaks
