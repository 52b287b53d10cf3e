"""Conformal intervals, from the errors made on held-out samples."""

from dataclasses import dataclass, replace

import numpy as np

from beltline.spectra.arrays import Floats, Integers, Mask

COVERAGE = 0.9
KNOTS = 16


@dataclass(frozen=True)
class HeldOut:
    """Each training row, as estimated by a model that had not seen its sample."""

    measured: Floats
    estimated: Floats
    groups: Integers
    finish: Integers  # as chosen from the spectrum
    in_domain: Mask
    covered: Mask  # by an interval that was calibrated on the other folds

    def take(self, rows: Mask | Integers) -> "HeldOut":
        return HeldOut(*(values[rows] for values in vars(self).values()))


@dataclass(frozen=True)
class Margins:
    """An interval's half-width: a curve over the estimate, times a factor for each finish."""

    log: bool
    knots: Floats
    errors: Floats  # the usual one at each knot
    factors: Floats
    extremes: tuple[float, float]  # of the measured values

    def half_widths(self, values: Floats, finish: Integers) -> Floats:
        usual = np.interp(np.log(values) if self.log else values, self.knots, self.errors)
        return usual * self.factors[finish]

    def around(self, values: Floats, finish: Integers, in_domain: Mask) -> tuple[Floats, Floats]:
        """Outside the domain nothing is calibrated, so an interval there spans every value."""
        half, (least, most) = self.half_widths(values, finish), self.extremes
        if self.log:
            low, high = values * np.exp(-half), values * np.exp(half)
        else:
            low, high = np.maximum(values - half, 0 if least > 0 else -np.inf), values + half
        widened = np.minimum(low, least), np.maximum(high, most)
        return np.where(in_domain, low, widened[0]), np.where(in_domain, high, widened[1])


def calibrate(held_out: HeldOut, finishes: int) -> Margins:
    """On the scale, plain or logarithmic, that gives the narrower intervals."""
    extremes, choices = (float(held_out.measured.min()), float(held_out.measured.max())), []
    inside = held_out.take(held_out.in_domain)
    measured, estimated, finish = inside.measured, inside.estimated, inside.finish
    for log in (False, True) if extremes[0] > 0 else (False,):
        truth, place = (np.log(measured), np.log(estimated)) if log else (measured, estimated)
        errors, knots = np.abs(truth - place) + 1e-30, np.linspace(place.min(), place.max(), KNOTS)
        apart = (knots[:, None] - place) / (place.std() * len(place) ** -0.2 or 1)  # Scott's rule
        near = np.exp(-0.5 * apart**2) + 1 / len(place)  # a lone sample does not decide alone
        margins = Margins(log, knots, near @ errors / near.sum(1), np.ones(finishes), extremes)
        scores = errors / margins.half_widths(estimated, finish)
        sums = np.bincount(finish, scores, finishes) + scores.mean()
        factors = sums / (np.bincount(finish, minlength=finishes) + 1)
        factors *= _reach(scores / factors[finish], inside.groups)
        choices.append(replace(margins, factors=factors))
    asked = estimated, finish, inside.in_domain
    return min(choices, key=lambda each: np.ptp(each.around(*asked), axis=0).mean())


def _reach(scores: Floats, groups: Integers) -> float:
    """The conformal quantile. Readings of a sample miss together, so they count as fewer."""
    missed = scores > np.quantile(scores, COVERAGE)
    together = np.bincount(groups, missed - missed.mean())
    independent = len(scores) ** 2 * missed.var() / (together @ together or 1)
    count = np.clip(independent, len(np.unique(groups)), len(scores))
    return float(np.quantile(scores, min(COVERAGE * (count + 1) / count, 1), method="inverted_cdf"))
