"""Sums over the pixels of each object."""

import numpy as np
from numpy.typing import NDArray

from beltline.spectra.arrays import Array, Floats, Integers, kernel
from beltline.spectra.hints import LANES, no_overlap, prefetch
from beltline.spectra.pixels import REFLECTANCE_SCALE

ROWS_AT_ONCE = 4


def mean_spectra(
    reflectance: NDArray[np.int16], owner: Integers, count: int
) -> tuple[Floats, Integers]:
    """Each object's mean reflectance and its number of pixels. An owner of -1 is left out."""
    sums, sizes = sum_by_owner(reflectance, owner, count)
    return sums / (REFLECTANCE_SCALE * np.maximum(sizes, 1))[:, None], sizes


def sum_by_owner(values: Array, owner: Integers, count: int) -> tuple[Floats, Integers]:
    """Sums of finite (rows, pixels) as (objects, rows), and the objects' sizes. -1 is left out."""
    if len(owner) != values.shape[1] or owner.max(initial=-1) >= count:
        raise ValueError(f"expected an owner below {count} for each of {values.shape[1]} pixels")
    return _add_up(np.ascontiguousarray(values), owner.astype(np.int32, copy=False), count)


@kernel
def _add_up(values: Array, owner: Integers, count: int) -> tuple[Floats, Integers]:
    # Each object's pixels are covered with windows of `LANES`, in which each lane has its own sum.
    firsts, found = np.empty(len(owner), np.int64), 0
    covered, ends = np.zeros(count, np.int64), np.zeros(count, np.int64)
    sums, sizes = np.zeros((count, len(values))), np.zeros(count, np.int64)
    for pixel, each in enumerate(owner):
        if each < 0 or pixel < covered[np.uint64(each)]:
            continue
        if pixel + LANES <= len(owner):
            firsts[found], covered[each], found = pixel, pixel + LANES, found + 1
            ends[each] += 1
            for lane in range(LANES):
                sizes[each] += owner[np.uint64(pixel + lane)] == each
        else:
            sizes[each] += 1
            for row in range(len(values)):
                sums[each, row] += values[row, pixel]
    windows, ends = np.empty(found, np.int64), ends.cumsum()
    slots = ends.copy()
    for first in firsts[:found][::-1]:
        slots[owner[first]] -= 1
        windows[slots[owner[first]]] = first
    _add_windows(values, owner, windows, ends, np.empty(ROWS_AT_ONCE * LANES, np.float32), sums)
    return sums, sizes


@kernel
def _add_windows(
    values: Array, owner: Integers, windows: Integers, ends: Integers, lanes: Floats, sums: Floats
) -> None:
    no_overlap()
    for low in range(0, len(values), ROWS_AT_ONCE):
        ahead = (low + ROWS_AT_ONCE) * len(owner)  # the next rows are fetched in order meanwhile
        window = 0
        for each, end in enumerate(ends):
            for lane in range(ROWS_AT_ONCE * LANES):
                lanes[lane] = 0
            while window < end:
                first, window = windows[np.uint64(window)], window + 1
                if ahead < (low + 2 * ROWS_AT_ONCE) * len(owner):
                    for _ in range(ROWS_AT_ONCE):
                        prefetch(values, ahead)
                        ahead += LANES
                for lane in range(LANES):
                    x = np.uint64(first + lane)
                    own = np.float32(owner[x] == np.int32(each))
                    for turn in range(ROWS_AT_ONCE):
                        row = np.uint64(min(low + turn, len(values) - 1))
                        lanes[turn * LANES + lane] += own * np.float32(values[row, x])
            for turn in range(min(ROWS_AT_ONCE, len(values) - low)):
                total = 0.0
                for lane in range(len(lanes) // ROWS_AT_ONCE):  # a fixed count would not vectorise
                    total += lanes[np.uint64(turn * LANES + lane)]
                sums[each, low + turn] += total
