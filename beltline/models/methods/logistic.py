"""The default for Raman: logistic regression on fingerprints that a library has aligned."""

import numpy as np

from beltline.models.examples import Examples
from beltline.models.learners import raman_library
from beltline.models.learners.augmentation import draw_evenly
from beltline.models.learners.network import for_each_class, softmax
from beltline.models.learners.raman_library import RamanScorer, build_library, look_up
from beltline.models.methods import Weights
from beltline.spectra.arrays import Floats
from beltline.spectra.preprocessing import Bands, unit_rms
from beltline.spectra.raman_cleaning import Cleaner
from beltline.spectra.raman_matching import fingerprint, slide
from beltline.spectra.raman_variation import vary

UNKNOWN_BETWEEN = raman_library.UNKNOWN_BETWEEN
COPIES = 12_000
FREEDOM = 0.0015  # scikit-learn's C


def fit(examples: Examples, rng: np.random.Generator) -> Weights:
    from sklearn.linear_model import LogisticRegression

    clean = Cleaner(examples.bands)
    peaks = unit_rms(clean(examples.spectra))
    prints = fingerprint(peaks)
    library = build_library(prints, examples.labels, rng)
    rows = draw_evenly(examples.labels, COPIES, rng)
    # Half the copies stay where they were measured, as a weak spectrum does.
    shifts = look_up(prints, library)[1][rows] * rng.integers(2, size=len(rows))
    copies = fingerprint(vary(slide(peaks[rows], shifts), rng) * clean.selected)
    regression = LogisticRegression(C=FREEDOM, tol=1e-3, max_iter=1000)
    regression.fit(copies, examples.labels[rows])
    slopes, biases = for_each_class(regression.coef_, regression.intercept_)
    return {"library": library, "slopes": slopes, "biases": biases}


class Logistic(RamanScorer):
    def __init__(self, bands: Bands, weights: Weights) -> None:
        self._clean, self._library = Cleaner(bands), weights["library"]
        self._slopes, self._biases = weights["slopes"], weights["biases"][:, None]

    def score_objects(self, spectra: Floats, votes: Floats | None) -> tuple[Floats, Floats]:
        prints = fingerprint(self._clean(spectra))
        distance, shifts = look_up(prints, self._library)
        return softmax(self._slopes @ slide(prints, shifts).T + self._biases).T, distance


load = Logistic
