"""From a model's confusions to the weights that undo them.

Counts have a row for each class and a column for each answer, the last being `unknown`.
"""

from dataclasses import dataclass

import numpy as np

from beltline.spectra.arrays import Floats, Integers

LEAST_SEPARATION = 0.05  # undoing less would magnify every error twenty times
CERTAINTY = 2  # in standard errors


@dataclass(frozen=True)
class Correction:
    """Square, with `unknown` as a last class that is always called unknown."""

    validated: Floats
    pools: Integers  # equal for classes that the model cannot tell apart
    rates: Floats  # [class, answer]
    weights: Floats  # [class, answer]: classes = weights @ answers


def correction(counts: Floats) -> Correction:
    """Within a pool the answers are left as they are, and only the pool's total is corrected."""
    counts = _square(counts)
    pools = _pools(counts)
    together = pools[:, None] == pools
    pooled = _rates(together @ counts)
    rates = np.where(together, 0, pooled) + np.diag((pooled * together).sum(1))
    return Correction(counts.sum(1), pools, rates, np.linalg.inv(rates.T))


def fit_to_sort(counts: Floats, sorted_size: Floats, answered_size: Floats) -> Floats:
    """The counts nearest to these that explain the answers on a lot of known content.

    Iterative proportional fitting. A class that the lot lacked keeps its row.
    """
    counts = _square(counts)
    truth, answers = sorted_size / sorted_size.sum(), answered_size / answered_size.sum()
    joint = truth[:, None] * _rates(counts + 0.5 / len(counts))
    for _ in range(1000):
        joint *= answers / joint.sum(0).clip(1e-300)
        joint *= (truth / joint.sum(1).clip(1e-300))[:, None]
    fitted = _rates(np.where(truth[:, None] > 0, joint, counts)) * counts.sum(1, keepdims=True)
    return np.asarray(fitted[:-1])


def _square(counts: Floats) -> Floats:
    """A class that was never tested is taken at its word, on the strength of one object."""
    square = np.vstack([counts, np.zeros(counts.shape[1])])
    return np.asarray(square + np.diag(square.sum(1) == 0))


def _rates(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(1, keepdims=True))


def _pools(counts: Floats) -> Integers:
    """Join two classes at a time, until no singular value of the rates could be zero."""
    pools = np.arange(len(counts))
    while True:
        names = np.unique(pools)
        members = names[:, None] == pools
        joined = members @ counts @ members.T
        rates = _rates(joined)
        classes, separation, answers = np.linalg.svd(rates)
        spread = (rates @ answers.T**2 - (rates @ answers.T) ** 2).clip(0)
        error = np.sqrt((classes**2 * spread / joined.sum(1, keepdims=True)).sum(0))
        margin = separation - np.maximum(CERTAINTY * error, LEAST_SEPARATION)
        if margin.min() > 0:
            return pools
        mixed = classes[:, margin.argmin()]
        first, *_, last = np.argsort(mixed)
        pools[pools == names[last]] = names[first]
