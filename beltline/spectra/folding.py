"""The one product over every band of every pixel. A pixel head works on what little it leaves."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from beltline.spectra.arrays import Floats, Integers, Mask, kernel
from beltline.spectra.hints import LANES, prefetch
from beltline.spectra.pixels import REFLECTANCE_SCALE, UNUSABLE

BLOCK_VALUES = 120_000  # as float32, these stay in the processor's cache


@dataclass(frozen=True)
class Projection:
    """A matrix for packed pixels. Neighbouring bands of equal weight are added first."""

    edges: Integers  # the first band of each bin, and then the number of bands
    matrix: Floats  # (features, bins)

    @classmethod
    def fold(cls, matrix: Floats) -> Self:
        """From (bands, features), for reflectance from 0 to 1."""
        firsts = np.flatnonzero(np.r_[True, np.diff(matrix, axis=0).any(axis=1)])
        scaled = np.ascontiguousarray(matrix[firsts].T / REFLECTANCE_SCALE, np.float32)
        return cls(np.r_[firsts, len(matrix)], scaled)

    def apply(self, reflectance: NDArray[np.int16]) -> tuple[Floats, Mask]:
        """The features as (features, pixels), and which pixels are usable."""
        if len(reflectance) != self.edges[-1]:
            raise ValueError(f"expected {self.edges[-1]} bands, found {len(reflectance)}")
        reflectance, count = np.ascontiguousarray(reflectance), reflectance.shape[1]
        features = np.empty((len(self.matrix), count), np.float32)
        lowest, bins = np.zeros(count, np.int16), len(self.edges) - 1
        # An odd number of cache lines to a row, or the rows would evict each other.
        step = 16 * (BLOCK_VALUES // bins // 16 | 1)
        block = np.empty((bins, step), np.float32)
        for start in range(0, count, step):
            stop = min(start + step, count)
            _bin(reflectance, start, stop, self.edges, block, lowest)
            np.matmul(self.matrix, block[:, : stop - start], out=features[:, start:stop])
        return features, lowest != UNUSABLE


@kernel
def _bin(
    reflectance: Integers, start: int, stop: int, edges: Integers, block: Floats, lowest: Integers
) -> None:
    least, count = lowest[start:stop], reflectance.shape[1]
    for place in range(len(block)):
        target, band, end = block[place], edges[place], edges[place + 1]
        target[:] = 0
        while band + 4 <= end:  # four streams at once hide the wait for memory
            a, b = reflectance[band, start:stop], reflectance[band + 1, start:stop]
            c, d = reflectance[band + 2, start:stop], reflectance[band + 3, start:stop]
            for soon in range(band + 8, band + 12):
                for x in range(start, stop, LANES):
                    prefetch(reflectance, soon * count + x)
            for x in range(len(least)):
                target[x] += np.float32(np.int32(a[x] + b[x] + c[x] + d[x]))
                least[x] = min(least[x], a[x], b[x], c[x], d[x])
            band += 4
        for single in range(band, end):
            a = reflectance[single, start:stop]
            for x in range(len(least)):
                target[x] += np.float32(a[x])
                least[x] = min(least[x], a[x])
