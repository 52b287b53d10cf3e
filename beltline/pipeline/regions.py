"""Holds the mask until its regions are closed, or too large to wait for."""

from dataclasses import dataclass

import numpy as np

from beltline.spectra.arrays import Integers, Mask
from beltline.spectra.runs import connect_runs, find_runs, run_lengths

DUST_PX = 8  # smaller regions are dropped
LONGEST_ROWS = 512  # this bounds the lines that a producer holds

# A held run: its row among the moving ones, its columns, its camera row, and the id of the
# object that it continues.
ROW, START, END, CAMERA_ROW, ABOVE = range(5)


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
        runs = np.concatenate([self._held, self._runs(mask, camera_rows)])
        region = connect_runs(np.ascontiguousarray(runs[:, :3]))
        area = np.bincount(region, run_lengths(runs))
        at_edge = (runs[:, ROW] == self._next_row - 1) & (not last)
        is_open = np.bincount(region, at_edge) > 0
        cut = self._too_large(is_open, area, runs[:, ROW], region)
        continued = np.bincount(region, runs[:, ABOVE] > 0) > 0
        done = (cut | (~is_open & (continued | (area >= DUST_PX))))[region]

        below = np.zeros(len(runs), np.int64)
        for each in np.flatnonzero(cut):
            along = at_edge & (region == each)
            below[along] = _ids_below(runs[along], runs[region == each, ABOVE])
        if len(mask):
            self._cut = np.column_stack([runs[below > 0, :ABOVE], below[below > 0]])
        self._held = runs[(is_open & ~cut)[region]]
        picture = runs[done, :3].astype(np.int32, order="C")
        picture[:, ROW] = runs[done, ROW] - runs[done, ROW][:1].sum()
        return Closed(picture, runs[done, CAMERA_ROW], runs[done, ABOVE], below[done])

    def _runs(self, mask: Mask, camera_rows: Integers) -> Integers:
        found = find_runs(mask)
        runs = np.zeros((len(found), 5), np.int64)
        runs[:, :3], runs[:, CAMERA_ROW] = found, camera_rows[found[:, ROW]]
        for _, start, end, _, continues in self._cut[np.argsort(-self._cut[:, ABOVE])]:
            touching = (runs[:, ROW] == 0) & (runs[:, START] < end) & (runs[:, END] > start)
            runs[touching, ABOVE] = continues
        runs[:, ROW] += self._next_row
        self._next_row += len(mask)
        return runs

    def _too_large(self, is_open: Mask, area: Integers, rows: Integers, region: Integers) -> Mask:
        cut = is_open & (np.bincount(region, rows <= self._next_row - LONGEST_ROWS) > 0)
        waiting = np.flatnonzero(is_open & ~cut)
        smallest_first = waiting[np.argsort(area[waiting], kind="stable")]
        cut[smallest_first[np.cumsum(area[smallest_first]) > 0.75 * self._most_px]] = True
        return cut


def _ids_below(along_cut: Integers, above: Integers) -> Integers:
    """A long object keeps its id from cut to cut. In a raft of many, each run gets its own."""
    inherited = np.unique(above[above > 0])
    if 1 <= len(inherited) <= 2 and len(along_cut) <= 2:
        return np.full(len(along_cut), inherited[0])
    return object_id(along_cut[:, CAMERA_ROW], along_cut[:, START])
