"""Holds the mask until its regions are closed, or too large to wait for."""

from dataclasses import dataclass

import numpy as np

from beltline.spectra.arrays import Integers, Mask, kernel
from beltline.spectra.runs import connect_runs, find_runs, run_lengths

DUST_PX = 8  # smaller regions are dropped
LONGEST_ROWS = 512  # this bounds the lines that a producer holds

# A held run: its row among the moving ones, its columns, its camera row, and the id of the
# object that it continues.
ROW, START, END, CAMERA_ROW, ABOVE = range(5)
DROPPED, HELD, CLOSED, CUT = range(4)  # what becomes of a region


@dataclass(frozen=True)
class Closed:
    runs: Integers  # in a picture that starts at row 0 and leaves out the rows of a stop
    camera_row: Integers  # for each run, as are the ids
    id_above: Integers  # 0 unless it lies along a cut
    id_below: Integers


def object_id(camera_row: Integers, column: Integers) -> Integers:
    """Unique within a run, and never 0."""
    return (camera_row.astype(np.int64) << 16) + column + 1


class Regions:
    def __init__(self, most_px: int) -> None:
        self._most_px = most_px
        self._held: Integers = np.empty((0, 5), np.int64)
        self._cut = self._held  # the runs along the latest cuts, with their ids
        self._next_row = 0

    @property
    def held_rows(self) -> Integers:
        return self._held[:, CAMERA_ROW]

    @property
    def room_px(self) -> int:
        """What the next `push` may bring. It is never under a quarter of `most_px`."""
        return self._most_px - int(run_lengths(self._held).sum())

    def push(self, mask: Mask, camera_rows: Integers, last: bool = False) -> Closed:
        """Add the rows in which the belt moved, and take out the regions that are done."""
        runs = _append(self._held, find_runs(mask), camera_rows, self._next_row)
        for _, start, end, _, continues in sorted(self._cut.tolist(), key=lambda run: -run[ABOVE]):
            touching = (runs[:, START] < end) & (runs[:, END] > start)
            runs[touching & (runs[:, ROW] == self._next_row), ABOVE] = continues
        self._next_row += len(mask)
        region = connect_runs(runs)
        fate = _fates(runs, region, self._next_row, last, self._most_px)

        below = np.zeros(len(runs), np.int64)
        for each in set(region[fate == CUT].tolist()):
            along = (runs[:, ROW] == self._next_row - 1) & (region == each)
            below[along] = _ids_below(runs[along], runs[region == each, ABOVE])
        if len(mask):
            self._cut = runs.compress(below, axis=0)
            self._cut[:, ABOVE] = below.compress(below)
        self._held, done = runs.compress(fate == HELD, axis=0), fate >= CLOSED
        runs = runs.compress(done, axis=0)
        runs[:, ROW] -= runs[0, ROW] if len(runs) else 0
        picture = runs[:, :3].astype(np.int32)
        return Closed(picture, runs[:, CAMERA_ROW], runs[:, ABOVE], below[done])


@kernel
def _append(held: Integers, found: Integers, camera_rows: Integers, first_row: int) -> Integers:
    runs = np.zeros((len(held) + len(found), 5), np.int64)
    for run in range(len(held)):
        for field in range(5):
            runs[run, field] = held[run, field]
    for run, (row, start, end) in enumerate(found, len(held)):
        runs[run, ROW], runs[run, CAMERA_ROW] = first_row + row, camera_rows[row]
        runs[run, START], runs[run, END] = start, end
    return runs


@kernel
def _fates(runs: Integers, region: Integers, next_row: int, last: bool, most_px: int) -> Integers:
    """What becomes of each run's region."""
    count = region.max() + 1 if len(region) else 0
    area, top = np.zeros(count, np.int64), np.full(count, next_row)
    fates = np.full(count, DROPPED)
    for run, each in enumerate(region):
        area[each] += runs[run, END] - runs[run, START]
        top[each] = min(top[each], runs[run, ROW])
        if runs[run, ROW] == next_row - 1 and not last:
            fates[each] = HELD if top[each] > next_row - LONGEST_ROWS else CUT
        elif runs[run, ABOVE] > 0 or area[each] >= DUST_PX:
            fates[each] = CLOSED
    for each in range(count):
        area[each] *= fates[each] == HELD
    while area.sum() > 0.75 * most_px:
        largest = count - 1 - area[::-1].argmax()
        fates[largest], area[largest] = CUT, 0
    return fates[region]


def _ids_below(along_cut: Integers, above: Integers) -> Integers:
    """A long object keeps its id from cut to cut. In a raft of many, each run gets its own."""
    inherited = np.unique(above[above > 0])
    if 1 <= len(inherited) <= 2 and len(along_cut) <= 2:
        return np.full(len(along_cut), inherited[0])
    return object_id(along_cut[:, CAMERA_ROW], along_cut[:, START])
