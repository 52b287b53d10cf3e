"""How far a spectrum lies from everything that a model was trained on."""

import numpy as np

from beltline.models.examples import balanced_sample
from beltline.spectra.arrays import Floats, Integers

MOST_REMEMBERED = 1000
USUAL_VARIATION = 0.2  # directions that vary by more than this within a class count for less
MARGIN = 1.5


def remember(features: Floats, labels: Integers, rng: np.random.Generator) -> Floats:
    return features[balanced_sample(labels, MOST_REMEMBERED, rng)].astype(np.float32)


def nearest_distance(features: Floats, remembered: Floats) -> Floats:
    """The root mean square difference between each row and the nearest remembered one."""
    features = features.astype(np.float32, copy=False)
    closeness = features @ remembered.T - np.vecdot(remembered, remembered) / 2
    apart = features - remembered[closeness.argmax(axis=1)]
    distance: Floats = np.sqrt(np.vecdot(apart, apart) / apart.shape[1])
    return distance


def discount_usual_variation(features: Floats, labels: Integers) -> Floats:
    """A matrix that shrinks the directions in which spectra of one class differ anyway."""
    means = np.array([features[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    spread = features - means[labels]
    variances, directions = np.linalg.eigh(spread.T @ spread / spread.size)
    discount: Floats = directions / np.sqrt(1 + variances.clip(0) / USUAL_VARIATION**2)
    return discount


def place_limit(held_out: Floats, least: float, most: float) -> float:
    """Well beyond the distances of known objects that a model had not seen, within bounds.

    Training objects are more alike than a line's will be, hence the least. A few wrongly labelled
    or featureless ones must not let everything pass, hence the most.
    """
    usual = np.quantile(held_out, 0.95) if len(held_out) else 0
    return float(np.clip(MARGIN * usual, least, most))
