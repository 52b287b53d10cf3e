"""Compare clean Raman spectra with references, whatever their instruments' calibration."""

import numpy as np
from scipy.ndimage import correlate1d

from beltline.spectra.arrays import Floats, kernel
from beltline.spectra.preprocessing import unit_rms
from beltline.spectra.raman_cleaning import STEP

REACH = round(16 / STEP)  # the largest error of calibration that is looked for
SHIFTS = 2 * REACH + 1
_SURROUNDINGS = np.exp(-0.5 * (np.arange(-72, 73, STEP) / 24) ** 2)  # a bell, in cm⁻¹


def fingerprint(peaks: Floats) -> Floats:
    """Each band against its surroundings, on a square-root scale so that weak ones count too."""
    contrast = peaks - correlate1d(peaks, _SURROUNDINGS / _SURROUNDINGS.sum())
    return unit_rms(np.copysign(np.sqrt(np.abs(contrast)), contrast)).astype(np.float32)


def best_match(prints: Floats, references: Floats) -> tuple[Floats, Floats]:
    """Each fingerprint's highest correlation with a reference, and the shift that gives it."""
    scores = _at_every_shift(prints) @ references.T / prints.shape[1]
    return _summits(scores.reshape(len(prints), SHIFTS, len(references)))


@kernel
def _at_every_shift(prints: Floats) -> Floats:
    count = prints.shape[1]
    moved = np.zeros((len(prints) * SHIFTS, count), prints.dtype)
    for row in range(len(moved)):
        shift = row % SHIFTS - REACH
        source, target = prints[row // SHIFTS, max(-shift, 0) :], moved[row, max(shift, 0) :]
        for at in range(count - abs(shift)):
            target[at] = source[at]
    return moved


@kernel
def _summits(scores: Floats) -> tuple[Floats, Floats]:
    """How high each (shifts, references) table peaks and where, by a parabola along the shifts."""
    heights, shifts = np.zeros(len(scores)), np.zeros(len(scores))
    for row in range(len(scores)):
        top, reference = divmod(scores[row].argmax(), scores.shape[2])
        curve = scores[row, :, reference]
        slope = offset = 0.0
        if 0 < top < SHIFTS - 1:
            slope = (curve[top + 1] - curve[top - 1]) / 2
            offset = slope / (2 * curve[top] - curve[top - 1] - curve[top + 1])
        if curve[top] > 0:
            heights[row] = min(curve[top] + slope * offset / 2, 1)
            shifts[row] = top + offset - REACH
    return heights, shifts


@kernel
def slide(rows: Floats, shifts: Floats) -> Floats:
    """Each row moved up the grid by its number of steps. The ends repeat."""
    moved, last = np.empty_like(rows), rows.shape[1] - 1
    for row in range(len(rows)):
        whole = int(np.floor(-shifts[row]))
        part = -shifts[row] - whole
        for at in range(last + 1):
            below, above = min(max(at + whole, 0), last), min(max(at + whole + 1, 0), last)
            moved[row, at] = (1 - part) * rows[row, below] + part * rows[row, above]
    return moved
