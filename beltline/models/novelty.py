"""How far a spectrum lies from everything that a model was trained on."""

import numpy as np

from beltline.models.examples import balanced_sample
from beltline.spectra.arrays import Floats, Integers

MOST_REMEMBERED = 1000


def remember(features: Floats, labels: Integers, rng: np.random.Generator) -> Floats:
    return features[balanced_sample(labels, MOST_REMEMBERED, rng)].astype(np.float32)


def distances(features: Floats, remembered: Floats) -> Floats:
    """The root mean square difference between each row and each remembered one."""
    squares = features.astype(np.float32) @ (-2 * remembered.T)
    squares += np.einsum("ij,ij->i", remembered, remembered)
    squares += np.einsum("ij,ij->i", features, features)[:, None]
    apart: Floats = np.sqrt(squares.clip(0) / features.shape[1])
    return apart
