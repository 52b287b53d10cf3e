"""Typical fingerprints of each class. They align a Raman spectrum, and tell whether it is known."""

import warnings

import numpy as np

from beltline.errors import ModelMismatchError
from beltline.models.examples import balanced_sample
from beltline.spectra.arrays import Floats, Integers, Mask
from beltline.spectra.pixels import Pixels
from beltline.spectra.preprocessing import unit_rms
from beltline.spectra.raman_matching import best_match, slide

UNKNOWN_BETWEEN = (0.3, 0.4)  # of the distance, which is 1 less the best correlation
REFERENCES = 8  # for a class, to cover its grades, pigments and instruments
MOST_CLUSTERED = 5000
ALIKE = 0.6  # a correlation
OWN_SHARE = 0.8


def build_library(prints: Floats, labels: Integers, rng: np.random.Generator) -> Floats:
    """Centres of clusters, not single spectra: a mean sheds its members' noise."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    rows = balanced_sample(labels, MOST_CLUSTERED, rng)
    prints, labels = prints[rows], labels[rows]
    references = []
    for label in np.unique(labels):
        own = labels == label
        members = slide(prints[own], best_match(prints[own], _mean(prints[own]))[1])
        clusters = KMeans(min(REFERENCES, len(members)), random_state=rng.integers(2**31))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of copies
            centres = unit_rms(clusters.fit(members).cluster_centers_)
        # A cluster unlike the rest of its class is a variant if only this class shows it.
        # If others do too, it is dirt, soot or the detector's ripple, and names nothing.
        typical = best_match(centres, _mean(members))[0] > ALIKE
        shown = prints @ centres.T / prints.shape[1] > ALIKE
        variant = shown[own].sum(axis=0) > OWN_SHARE * shown.sum(axis=0)
        references += [_mean(members), centres[typical | variant]]
    return np.vstack(references)


def look_up(prints: Floats, library: Floats) -> tuple[Floats, Floats]:
    """Each fingerprint's distance from the library, and the shift that aligns it."""
    likeness, shifts = best_match(prints, library)
    # Noise fits something at some shift, so a poor match stays where it was measured.
    return 1 - likeness, shifts * np.clip(5 * likeness - 2, 0, 1)


def _mean(prints: Floats) -> Floats:
    return unit_rms(prints.mean(axis=0, keepdims=True))


class RamanScorer:
    """What a Raman method answers to a camera."""

    reach_px = 0

    def score_pixels(self, pixels: Pixels) -> tuple[Floats, Mask]:
        raise ModelMismatchError("This is a Raman model, but the data comes from a camera.")
