"""Conformal intervals, from the errors made on held-out samples."""

from dataclasses import dataclass, replace

import numpy as np

from beltline.spectra.arrays import Floats, Integers

COVERAGE = 0.9
LEAST_SPREAD = 0.3  # of the mean error: no stretch of values is taken to be free of error


@dataclass(frozen=True)
class Margins:
    """An interval's half-width: a line in the estimate, times a factor for each finish."""

    log: bool
    slope: float
    offset: float
    least: float
    factors: Floats
    floor: float  # zero for a property that was always positive

    def half_widths(self, values: Floats, finish: Integers) -> Floats:
        line = self.slope * (np.log(values) if self.log else values) + self.offset
        return np.maximum(line, self.least) * self.factors[finish]

    def around(self, values: Floats, finish: Integers) -> tuple[Floats, Floats]:
        half = self.half_widths(values, finish)
        if self.log:
            return values * np.exp(-half), values * np.exp(half)
        return np.maximum(values - half, self.floor), values + half


def calibrate(
    measured: Floats, estimated: Floats, groups: Integers, finish: Integers, finishes: int
) -> Margins:
    """On the scale, plain or logarithmic, that gives the narrower intervals."""
    logs = (False, True) if min(measured.min(), estimated.min()) > 0 else (False,)
    choices = [_calibrate(measured, estimated, groups, finish, finishes, log) for log in logs]
    return min(choices, key=lambda each: np.ptp(each.around(estimated, finish), axis=0).mean())


def _calibrate(
    measured: Floats,
    estimated: Floats,
    groups: Integers,
    finish: Integers,
    finishes: int,
    log: bool,
) -> Margins:
    truth, place = (np.log(measured), np.log(estimated)) if log else (measured, estimated)
    errors = np.abs(truth - place) + 1e-12
    slope, offset = np.linalg.lstsq(np.vander(place, 2), errors)[0].tolist()
    floor = 0.0 if measured.min() > 0 else float(np.finfo(float).min)
    least = LEAST_SPREAD * float(errors.mean())
    margins = Margins(log, slope, offset, least, np.ones(finishes), floor)
    scores = errors / margins.half_widths(estimated, finish)
    sums, counts = np.bincount(finish, scores, finishes), np.bincount(finish, minlength=finishes)
    factors = (sums + scores.mean()) / (counts + 1)
    # Samples are exchangeable, and their rows are not: each sample has one vote.
    _, group, rows = np.unique(groups, return_inverse=True, return_counts=True)
    level = min(COVERAGE * (len(rows) + 1) / len(rows), 1)
    reach = np.quantile(
        scores / factors[finish], level, method="inverted_cdf", weights=1 / rows[group]
    )
    return replace(margins, factors=factors * reach)
