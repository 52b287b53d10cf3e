"""Keeps a belt model up to date, and tells objects from belt with it."""

import numpy as np

from beltline.spectra.arrays import Array, Floats, Mask
from beltline.spectra.belt import REACH_ROWS, Belt, foreground, probe_bands
from beltline.spectra.belt_learning import has_drifted, learn_belt
from beltline.spectra.calibration import Calibration

LEARNING_ROWS = 256
RECHECK_ROWS = 16_384
CROWDED_RECHECK_ROWS = 1024  # a belt that seems covered may be a new one
CROWDED = 0.9


class WholeFrame:
    """For a scene with no belt in it."""

    belt = None

    def push(self, rows: Array, last: bool = False) -> tuple[Mask, Floats]:
        return np.ones(rows.shape[::2], bool), np.zeros(rows.shape[::2], np.float32)


class Foreground:
    """Raw lines in; the mask and contrast of the same rows out, a little later.

    The contrast is NaN in rows that pass while the belt cannot be told from the load.
    """

    def __init__(self, calibration: Calibration, belt: Belt | None) -> None:
        self.belt, self._calibration = belt, calibration
        self._lesson: list[Floats] = []  # reflectance at the probe bands
        self._waiting: list[Array] = []
        self._holding = True  # the rows of the lesson wait for what it teaches
        self._since_lesson = 0
        self._crowded = False
        self._context = np.empty((0, calibration.gain.shape[1]), np.float32)

    def push(self, rows: Array, last: bool = False) -> tuple[Mask, Floats]:
        due = CROWDED_RECHECK_ROWS if self._crowded else RECHECK_ROWS
        self._waiting.append(rows)
        if self._holding or self._lesson or self._since_lesson >= due:
            self._lesson.append(self._calibration.reflectance(rows, probe_bands(rows.shape[1])))
            if sum(map(len, self._lesson)) >= LEARNING_ROWS or (last and self._holding):
                self._learn()
        self._since_lesson += len(rows)
        ready = [] if self._holding and self._lesson else self._waiting
        self._waiting = self._waiting[len(ready) :]
        return self._decide([self._contrast(block) for block in ready], last)

    def _learn(self) -> None:
        learnt = learn_belt(np.concatenate(self._lesson), self.belt)
        if self._holding or (self.belt and learnt and has_drifted(self.belt, learnt)):
            self.belt = learnt
        self._lesson, self._holding, self._since_lesson = [], self.belt is None, 0

    def _contrast(self, rows: Array) -> Floats:
        if self.belt is None:
            return np.full(rows.shape[::2], np.nan, np.float32)
        return self.belt.contrast(rows, self._calibration)

    def _decide(self, blocks: list[Floats], last: bool) -> tuple[Mask, Floats]:
        contrast = np.concatenate([self._context, *blocks])
        if not len(contrast):
            return contrast > 0, contrast
        if last or not len(self._context):  # a run's first and last rows stand in for more
            ends = (0 if len(self._context) else REACH_ROWS, REACH_ROWS if last else 0)
            contrast = np.pad(contrast, (ends, (0, 0)), "edge")
        self._context = contrast[-2 * REACH_ROWS :]
        mask, smooth = foreground(contrast)
        if len(mask):
            self._crowded = int(np.count_nonzero(mask)) > CROWDED * mask.size
        return mask, smooth
