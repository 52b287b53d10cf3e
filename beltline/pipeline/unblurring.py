"""A model's error, as a blur of the distribution of melt flow rates.

A regression pulls its estimates toward the mean, and scatters them. Its held-out samples show where
the estimates of each true rate fall. That holds for any mix of grades, so the database can undo it
for whatever mix the belt carries (`unblur` in the migrations). Rates here are natural logarithms.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from beltline.schemas.records import Grading
from beltline.spectra.arrays import Floats

BINS = 20
POWERS = (0, 0.5, 1)  # of the rate; 0 stands for its logarithm
POINTS = 5  # at which a bin's response is taken
LEAST_CORRELATION = 0.05  # so a model that has learnt nothing has a wide interval, but not endless


@dataclass(frozen=True)
class Blur:
    edges: Floats  # of the bins, for true and estimated rates alike
    response: Floats  # (estimated, true); each column adds up to 1
    usual: Floats  # the training samples' share in each bin, smoothed
    usual_mean: float
    usual_sd: float
    scatter: float  # of one estimate, once the pull to the mean is undone


@lru_cache(maxsize=64)
def find_blur(grading: Grading) -> Blur:
    true, estimated = np.log(grading.measured), np.log(grading.estimated)
    edges = _edges(np.r_[true, estimated], np.log(grading.thresholds))
    centres = (edges[:-1] + edges[1:]) / 2
    usual = np.diff(edges) * (_bell(centres[:, None] - true, true.std() / 4).sum(axis=1) + 1e-3)
    correlation = np.corrcoef(true, estimated)[0, 1] if np.ptp(estimated) else 0
    scatter = true.std(ddof=2) * np.sqrt(np.clip(correlation, LEAST_CORRELATION, 1) ** -2 - 1)
    response = _response(true, estimated, edges)
    return Blur(edges, response, usual / usual.sum(), true.mean(), true.std(), scatter)


def _edges(rates: Floats, thresholds: Floats) -> Floats:
    """Each threshold is an edge, so that the yield of a cut is exact."""
    ends = np.r_[rates, thresholds]
    even, step = np.linspace(ends.min() - 0.05, ends.max() + 0.05, BINS + 1, retstep=True)
    clear = (np.abs(even[1:-1, None] - thresholds) > step / 2).all(axis=1)
    return np.sort(np.r_[even[0], even[1:-1][clear], thresholds, even[-1]])


def _response(true: Floats, estimated: Floats, edges: Floats) -> Floats:
    """Slide the samples along their trend into each bin, and see where their estimates fall."""

    def trend(power: float) -> tuple[np.poly1d, Floats]:
        scaled = _scaled(estimated, power)
        powers = np.vander(true, 3 if len(np.unique(true)) > 5 else 2)
        curve = np.poly1d(np.linalg.lstsq(powers, scaled)[0])
        return curve, scaled - curve(true)

    # Box and Cox's choice of the scale on which errors are most alike.
    power = min(POWERS, key=lambda each: trend(each)[1].std() / np.exp(each * estimated.mean()))
    curve, errors = trend(power)
    limits = np.r_[-np.inf, _scaled(edges[1:-1], power), np.inf]
    columns = []
    for points in np.linspace(edges[:-1], edges[1:], 2 * POINTS + 1)[1::2].T[..., None]:
        moved = curve(points.clip(true.min(), true.max())) + errors
        weights = _bell(points - true, true.std()) + 1e-9
        columns.append(np.histogram(moved, limits, weights=weights / weights.sum())[0])
    response: Floats = 0.999 * np.transpose(columns) + 0.001 / len(columns)  # none is impossible
    return response


def _scaled(rates: Floats, power: float) -> Floats:
    return np.exp(power * rates) / power if power else rates


def _bell(apart: Floats, width: float) -> Floats:
    return np.exp(-0.5 * (apart / width) ** 2)
