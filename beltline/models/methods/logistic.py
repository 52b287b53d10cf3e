"""Raman: logistic regression on despiked, baseline-free peaks."""

from dataclasses import dataclass

import numpy as np

from beltline.errors import ModelMismatchError
from beltline.models.examples import Examples, balanced_sample
from beltline.models.methods import Weights
from beltline.models.network import for_each_class, softmax
from beltline.models.novelty import nearest_distance, remember
from beltline.spectra.arrays import Floats, Mask
from beltline.spectra.pixels import Pixels
from beltline.spectra.preprocessing import Bands
from beltline.spectra.raman import isolate_peaks

UNKNOWN_BETWEEN = (0.5, 0.8)
MOST_SPECTRA = 10_000


def fit(examples: Examples, rng: np.random.Generator) -> Weights:
    from sklearn.linear_model import LogisticRegression

    rows = balanced_sample(examples.labels, MOST_SPECTRA, rng)
    peaks, labels = _peaks(examples.bands, examples.spectra[rows]), examples.labels[rows]
    regression = LogisticRegression(C=0.1, max_iter=2000, class_weight="balanced")
    regression.fit(peaks, labels)
    slopes, biases = for_each_class(regression.coef_, regression.intercept_)
    return {"slopes": slopes, "biases": biases, "remembered": remember(peaks, labels, rng)}


@dataclass(frozen=True)
class Logistic:
    bands: Bands
    weights: Weights
    reach_px = 0

    def score_pixels(self, pixels: Pixels) -> tuple[Floats, Mask]:
        raise ModelMismatchError("This is a Raman model, but the data comes from a camera.")

    def score_objects(self, spectra: Floats, votes: Floats | None) -> tuple[Floats, Floats]:
        peaks = _peaks(self.bands, spectra)
        scores = self.weights["slopes"] @ peaks.T + self.weights["biases"][:, None]
        return softmax(scores).T, nearest_distance(peaks, self.weights["remembered"])


load = Logistic


def _peaks(bands: Bands, spectra: Floats) -> Floats:
    return isolate_peaks(bands.axis, spectra)[:, bands.selected]
