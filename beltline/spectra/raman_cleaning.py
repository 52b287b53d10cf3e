"""Raman spectra without their cosmic spikes, fluorescence and exposure time."""

import numpy as np

from beltline.errors import InputError
from beltline.spectra.arrays import Floats, Integers, kernel
from beltline.spectra.preprocessing import Bands

# All in cm⁻¹.
STEP = 4.0  # of the grid that clean spectra lie on
LOWEST_SHIFT = 200  # below it are the laser's line and the edge of its filter
SHORTEST_SPAN = 100
LONGEST_SPAN = 10_000
WIDEST_SPIKE = 6  # at its foot
BLUR = 3  # a standard deviation
STIFFNESS = 36  # the baseline cannot bend within this span, so it passes under peaks

SPIKE_OVER_FOOT = 4  # a real band, however sharp, stands on a wider foot than this allows
SPIKE_OVER_NOISE = 6
ASYMMETRY = 0.01  # the pull of a point above the baseline
ROUNDS = 8
SIDE_BY_SIDE = 32


class Cleaner:
    """Takes spectra on a model's bands to peaks on an even grid."""

    def __init__(self, bands: Bands) -> None:
        axis, chosen = bands.axis, bands.axis[bands.selected]
        low, high = max(chosen[0], LOWEST_SHIFT), chosen[-1]
        if not SHORTEST_SPAN <= high - low <= LONGEST_SPAN:
            raise InputError(
                f"A Raman model needs {SHORTEST_SPAN} to {LONGEST_SPAN:,} cm-1 of shift above "
                f"{LOWEST_SHIFT}, but the bands run from {chosen[0]:g} to {high:g}. "
                "Check the axis and the ranges."
            )
        self.grid = low + STEP * np.arange((high - low) // STEP + 1)
        self.selected = np.interp(self.grid, axis, bands.selected) > 0.5
        step = float(np.median(np.diff(axis)))
        self._spike_px = max(1, round(WIDEST_SPIKE / step))
        blur = max(BLUR, step / 2)
        width = min(len(axis), int(6 * blur / step) + 2)
        self._first = (np.searchsorted(axis, self.grid) - width // 2).clip(0, len(axis) - width)
        apart = (axis[self._first[:, None] + np.arange(width)] - self.grid[:, None]) ** 2
        shares = np.exp((apart.min(axis=1, keepdims=True) - apart) / (2 * blur**2))
        self._shares = shares / shares.sum(axis=1, keepdims=True)

    def __call__(self, spectra: Floats) -> Floats:
        spectra = remove_spikes(np.ascontiguousarray(spectra, float), self._spike_px)
        smooth = _weighted_means(spectra, self._first, self._shares)
        peaks: Floats = smooth - asls(smooth, (STIFFNESS / STEP) ** 4)
        return peaks * self.selected


def remove_spikes(spectra: Floats, widest_px: int) -> Floats:
    """Cut off whatever is tall and has no foot. A median of three then mends dead pixels."""
    steps = np.abs(spectra[:, 1::3] - spectra[:, :-1:3])
    middle = steps.shape[1] // 2
    noise = np.partition(steps, middle)[:, middle]
    return _remove_spikes(spectra, widest_px, SPIKE_OVER_NOISE * noise)


@kernel
def _remove_spikes(spectra: Floats, widest_px: int, least_heights: Floats) -> Floats:
    clean, last = np.empty_like(spectra), spectra.shape[1] - 1
    for row in range(len(spectra)):
        values, least = spectra[row].copy(), least_heights[row]
        for at in range(last + 1):
            beside = min(values[max(at - widest_px, 0)], values[min(at + widest_px, last)])
            if values[at] - beside > least:
                # The foot is a morphological opening: the highest shelf wider than a spike.
                foot = ground = _lowest(values, at - 3 * widest_px, at + 3 * widest_px)
                for start in range(max(at - widest_px, 0), min(at, last - widest_px) + 1):
                    foot = max(foot, _lowest(values, start, start + widest_px))
                if values[at] - foot > SPIKE_OVER_FOOT * (foot - ground) + least:
                    values[at] = foot
        for at in range(last + 1):
            middle = min(max(at, 1), last - 1)
            left, here, right = values[middle - 1], values[middle], values[middle + 1]
            clean[row, at] = max(min(left, here), min(max(left, here), right))
    return clean


@kernel
def _lowest(values: Floats, first: int, last: int) -> float:
    lowest = np.inf
    for at in range(max(first, 0), min(last + 1, len(values))):
        lowest = min(lowest, values[at])
    return lowest


@kernel
def _weighted_means(spectra: Floats, first: Integers, shares: Floats) -> Floats:
    means = np.empty((len(spectra), len(first)))
    for row in range(len(spectra)):
        for point in range(len(first)):
            window, total = spectra[row, first[point] :], 0.0
            for offset in range(shares.shape[1]):
                total += shares[point, offset] * window[offset]
            means[row, point] = total
    return means


@kernel
def asls(spectra: Floats, lam: float) -> Floats:
    """Eilers' asymmetric least squares baseline, as pybaselines has it but without its overhead.

    Each round solves (W + lam D'D) z = W y, for second differences D, by a banded LDL'.
    """
    count = spectra.shape[1]
    diagonal, beside = np.full(count, 6 * lam), np.full(count, -4 * lam)
    diagonal[0] = diagonal[-1] = lam
    diagonal[1] = diagonal[-2] = 5 * lam
    beside[0] = beside[-2] = -2 * lam
    baselines = np.empty_like(spectra)
    # A solve is one long chain, so several spectra go side by side. Two rows of zeros pad each end.
    shape = count + 4, min(len(spectra), SIDE_BY_SIDE)
    values, fitted, inverses = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    couplings, sums = np.zeros(shape), np.zeros(shape)
    for first in range(0, len(spectra), SIDE_BY_SIDE):
        rows = min(SIDE_BY_SIDE, len(spectra) - first)
        for at in range(count):
            for row in range(rows):
                values[at + 2, row] = spectra[first + row, at]
        for turn in range(ROUNDS):
            below, above = (1 - ASYMMETRY, ASYMMETRY) if turn else (1.0, 1.0)
            for at in range(2, count + 2):
                for row in range(rows):
                    weight = above if values[at, row] > fitted[at, row] else below
                    coupling = couplings[at - 1, row]
                    near, far = coupling * inverses[at - 1, row], lam * inverses[at - 2, row]
                    pivot = weight + diagonal[at - 2] - near * coupling - far * lam
                    inverses[at, row] = 1 / pivot
                    earlier = near * sums[at - 1, row] + far * sums[at - 2, row]
                    sums[at, row] = weight * values[at, row] - earlier
                    couplings[at, row] = beside[at - 2] - near * lam
            for at in range(count + 1, 1, -1):
                for row in range(rows):
                    later = couplings[at, row] * fitted[at + 1, row] + lam * fitted[at + 2, row]
                    fitted[at, row] = (sums[at, row] - later) * inverses[at, row]
        for row in range(rows):
            for at in range(count):
                baselines[first + row, at] = fitted[at + 2, row]
    return baselines
