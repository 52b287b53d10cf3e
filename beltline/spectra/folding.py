"""The passes over every band of every pixel. All else works on what little they leave."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from beltline.spectra.arrays import Array, Floats, Integers, Mask, kernel
from beltline.spectra.pixels import REFLECTANCE_SCALE, UNUSABLE

BLOCK_VALUES = 120_000  # as float32, these stay in the processor's cache


@dataclass(frozen=True)
class Projection:
    """A matrix for packed pixels. Neighbouring bands of equal weight are added first."""

    edges: Integers  # the first band of each bin, and then the number of bands
    matrix: Floats  # (bins, features)

    @classmethod
    def fold(cls, matrix: Floats) -> Self:
        """From (bands, features), for reflectance from 0 to 1."""
        firsts = np.flatnonzero(np.r_[True, np.diff(matrix, axis=0).any(axis=1)])
        scaled = np.ascontiguousarray(matrix[firsts] / REFLECTANCE_SCALE, np.float32)
        return cls(np.r_[firsts, len(matrix)], scaled)

    def apply(self, reflectance: NDArray[np.int16]) -> tuple[Floats, Mask]:
        """The features as (pixels, features), and which pixels are usable."""
        if len(reflectance) != self.edges[-1]:
            raise ValueError(f"expected {self.edges[-1]} bands, found {len(reflectance)}")
        reflectance, count = np.ascontiguousarray(reflectance), reflectance.shape[1]
        features = np.empty((count, self.matrix.shape[1]), np.float32)
        lowest = np.zeros(count, np.int16)
        # An odd number of cache lines to a row, or the rows would evict each other.
        step = 16 * (BLOCK_VALUES // len(self.matrix) // 16 | 1)
        block = np.empty((len(self.matrix), step), np.float32)
        for start in range(0, count, step):
            stop = min(start + step, count)
            _bin(reflectance, start, stop, self.edges, block, lowest)
            np.matmul(block[:, : stop - start].T, self.matrix, out=features[start:stop])
        return features, lowest != UNUSABLE


def mean_spectra(
    reflectance: NDArray[np.int16], owner: Integers, count: int
) -> tuple[Floats, Integers]:
    """Each object's mean reflectance and its number of pixels. An owner of -1 is left out."""
    sums, sizes = sum_by_owner(reflectance, owner, count)
    return sums / (REFLECTANCE_SCALE * np.maximum(sizes, 1))[:, None], sizes


def sum_by_owner(values: Array, owner: Integers, count: int) -> tuple[Floats, Integers]:
    """Sums of (rows, pixels) as (objects, rows), and the objects' sizes. -1 is left out."""
    if len(owner) != values.shape[1] or owner.max(initial=-1) >= count:
        raise ValueError(f"expected an owner below {count} for each of {values.shape[1]} pixels")
    zero = np.int64(0) if values.dtype.kind == "i" else np.float64(0)
    return _add_runs(np.ascontiguousarray(values), owner.astype(np.int64, copy=False), count, zero)


@kernel
def _bin(
    reflectance: Integers, start: int, stop: int, edges: Integers, block: Floats, lowest: Integers
) -> None:
    least = lowest[start:stop]
    for place in range(len(block)):
        target, band, end = block[place], edges[place], edges[place + 1]
        target[:] = 0
        while band + 4 <= end:  # four streams at once hide the wait for memory
            a, b = reflectance[band, start:stop], reflectance[band + 1, start:stop]
            c, d = reflectance[band + 2, start:stop], reflectance[band + 3, start:stop]
            for x in range(len(least)):
                target[x] += np.float32(np.int32(a[x] + b[x] + c[x] + d[x]))
                least[x] = min(least[x], a[x], b[x], c[x], d[x])
            band += 4
        for single in range(band, end):
            a = reflectance[single, start:stop]
            for x in range(len(least)):
                target[x] += np.float32(a[x])
                least[x] = min(least[x], a[x])


@kernel
def _add_runs(
    values: Array, owner: Integers, count: int, zero: np.int64 | np.float64
) -> tuple[Floats, Integers]:
    runs, found, start = np.empty((len(owner), 3), np.uint32), 0, 0
    sizes = np.zeros(count, np.int64)
    for stop in range(1, len(owner) + 1):
        if stop == len(owner) or owner[stop] != owner[start]:
            if owner[start] >= 0:
                runs[found, 0], runs[found, 1], runs[found, 2] = owner[start], start, stop
                sizes[owner[start]] += stop - start
                found += 1
            start = stop
    # Runs are short, so four rows share the cost of each one's loop.
    last = len(values) - 1
    sums = np.zeros((count, last + 4))
    for row in range(0, len(values), 4):
        a, b = values[row], values[min(row + 1, last)]
        c, d = values[min(row + 2, last)], values[min(row + 3, last)]
        for run in range(found):
            p = q = r = s = zero
            for x in range(np.uint64(runs[run, 1]), np.uint64(runs[run, 2])):
                p, q, r, s = p + a[x], q + b[x], r + c[x], s + d[x]
            each = runs[run, 0]
            sums[each, row] += p
            sums[each, row + 1] += q
            sums[each, row + 2] += r
            sums[each, row + 3] += s
    return sums[:, : last + 1], sizes
