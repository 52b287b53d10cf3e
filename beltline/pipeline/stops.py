"""Tells a stopped belt from a moving one."""

import numpy as np

from beltline.spectra.arrays import Floats, Mask, kernel

STILL_ROWS = 256  # objects that look the same for this long are standing under the camera
CHANGED_COLUMNS = 3


class Stops:
    """Rows in; whether the belt stood still in each of them out, once that is known.

    An empty belt looks the same moving or not, and adds nothing either way.
    """

    def __init__(self, columns: int) -> None:
        self._picture = np.zeros(columns, np.float32)  # the last row that differed
        self._repeats = 0

    def push(self, contrast: Floats, speed_m_s: Floats, last: bool = False) -> Mask:
        """Where an encoder gives `speed_m_s`, it decides. Elsewhere the speed is NaN."""
        repeating = _repeats(contrast, self._picture)
        if not (self._repeats or repeating.any()):
            return np.equal(speed_m_s, 0)
        stopped: list[bool] = []
        for repeats, speed in zip(repeating, speed_m_s.tolist(), strict=True):
            if repeats and speed != speed:
                self._repeats += 1
                if self._repeats >= STILL_ROWS:
                    stopped += [True] * (STILL_ROWS if self._repeats == STILL_ROWS else 1)
            else:
                stopped += [*self._release(), speed == 0]
        return np.array(stopped + (self._release() if last else []), bool)

    def _release(self) -> list[bool]:
        waiting, self._repeats = self._repeats if self._repeats < STILL_ROWS else 0, 0
        return [False] * waiting


@kernel
def _repeats(contrast: Floats, picture: Floats) -> Mask:
    repeats = np.zeros(len(contrast), np.bool_)
    now = np.empty_like(picture)
    for row in range(len(contrast)):
        changed = covered = np.int32(0)
        for x in range(len(now)):  # the allowance covers noise and a flickering lamp
            now[x] = np.sqrt(max(contrast[row, x], np.float32(0)))
            changed += abs(now[x] - picture[x]) > np.float32(0.7) + np.float32(0.05) * picture[x]
            covered += picture[x] > np.float32(1)
        repeats[row] = changed < CHANGED_COLUMNS <= covered
        if not repeats[row]:
            for x in range(len(now)):
                picture[x] = now[x]
    return repeats
