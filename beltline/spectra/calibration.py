"""Raw counts to reflectance, by dark and white references."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from beltline.errors import InputError
from beltline.spectra.arrays import Array, Floats, Integers, Mask, kernel
from beltline.spectra.pixels import REFLECTANCE_SCALE, UNUSABLE
from beltline.spectra.prefetch import prefetch
from beltline.spectra.runs import find_runs

DEAD_BELOW = 0.02  # of the usual span between dark and white
BLIND_ABOVE = 0.5  # of a column's cells being dead
VECTOR = 8  # pixels
BANDS_AHEAD = 10  # the processor cannot foresee reads that skip the belt


@dataclass(frozen=True)
class Calibration:
    """Rows are (rows, bands, columns), as a line scanner delivers them."""

    gain: Floats  # (bands, columns); NaN where a cell is dead
    offset: Floats
    patches: Integers  # (n, 3): a dead cell's band and column, and the band that stands in for it
    saturation: float

    @classmethod
    def from_references(cls, dark: Array, white: Array, saturation: float | None = None) -> Self:
        """Without a `saturation`, it is the top of the least bit depth that holds the white."""
        span = white.astype(np.float32) - dark
        live = np.nan_to_num(span, posinf=0) > 0
        if live.mean() < 0.75:
            raise InputError(
                f"The white reference is no brighter than the dark one in {1 - live.mean():.0%} of "
                "its cells. Check that the two are not swapped, and that the lamp was on."
            )
        live &= span > DEAD_BELOW * np.median(span[live])
        live[:, live.mean(0) < 1 - BLIND_ABOVE] = False
        if saturation is None:
            top = float(white[live].max())
            bits = max(8, 2 * np.ceil(np.log2(top + 1) / 2))
            saturation = 2**bits - 1 if top > 100 else np.nan  # below that, it is not counts
        gain = (REFLECTANCE_SCALE / np.where(live, span, np.nan)).astype(np.float32, order="C")
        offset = (-dark * gain).astype(np.float32, order="C")
        return cls(gain, offset, _patches(live), float(saturation))

    @property
    def dead_cells(self) -> int:
        return int(np.isnan(self.gain).sum())

    def pack(self, rows: Array, mask: Mask) -> NDArray[np.int16]:
        """The reflectance of the masked pixels, laid out as in `Pixels`."""
        packed = np.empty((rows.shape[1], np.count_nonzero(mask)), np.int16)
        self.pack_runs(rows, find_runs(mask), packed, 0)
        return packed

    def pack_runs(self, rows: Array, runs: Integers, packed: Array, first: int) -> None:
        """Write the runs' pixels into `packed`, from its pixel `first` on. Fill it in order."""
        self.check(rows)
        _pack(rows, runs, self.gain, self.offset, self.patches, self.saturation, packed, first)

    def reflectance(self, rows: Array, bands: Integers | None = None) -> Floats:
        """Every pixel, from 0 to 1, with NaN for unusable readings.

        A few `bands` serve to find objects, so there a saturated reading stays a bright one.
        """
        self.check(rows)
        if bands is not None:
            return _spread(rows, bands, self.gain, self.offset, np.nan)
        values = _spread(rows, np.arange(rows.shape[1]), self.gain, self.offset, self.saturation)
        band, column, stand_in = self.patches.T
        values[:, band, column] = values[:, stand_in, column]
        return values

    def check(self, rows: Array) -> None:
        if rows.shape[1:] != self.gain.shape:
            raise InputError(
                f"The lines have the shape {rows.shape[1:]} (bands, pixels), but the references "
                f"have {self.gain.shape}. Record the references with the scan's binning."
            )


def _patches(live: Mask) -> Integers:
    patches = [np.empty((0, 3), np.int64)]
    for column in np.flatnonzero(live.any(0) & ~live.all(0)):
        good, dead = np.flatnonzero(live[:, column]), np.flatnonzero(~live[:, column])
        nearest = good[np.abs(dead[:, None] - good).argmin(1)]
        patches.append(np.column_stack([dead, np.full_like(dead, column), nearest]))
    return np.concatenate(patches)


@kernel
def _calibrated(count: float, gain: float, offset: float, saturation: float) -> np.float32:
    value = np.float32(count)
    return np.float32(np.nan if value == np.float32(saturation) else value * gain + offset)


@kernel
def _spread(rows: Array, bands: Integers, gain: Floats, offset: Floats, top: float) -> Floats:
    values = np.empty((rows.shape[0], len(bands), rows.shape[2]), np.float32)
    unit = np.float32(1 / REFLECTANCE_SCALE)
    for row in range(rows.shape[0]):
        for place, band in enumerate(bands):
            counts, gains, offsets = rows[row, band], gain[band], offset[band]
            for x in range(len(counts)):
                values[row, place, x] = _calibrated(counts[x], gains[x], offsets[x], top) * unit
    return values


@kernel
def _pack(
    rows: Array,
    runs: Integers,
    gain: Floats,
    offset: Floats,
    patches: Integers,
    saturation: float,
    packed: Array,
    first: int,
) -> None:
    # Memory is read in the camera's order. Unsigned indices let the inner loop vectorise, and
    # whole vectors spare it a slow tail: what spills past a run, the next run overwrites.
    limit = np.float32(-UNUSABLE - 1)
    _, bands, columns = rows.shape
    places = np.empty(columns, np.int64)
    spans = np.empty((columns, 3), np.uint64)
    run = 0
    while run < len(runs):
        row, count = runs[run, 0], 0
        places[:] = -1
        while run < len(runs) and runs[run, 0] == row:
            start, length = runs[run, 1], runs[run, 2] - runs[run, 1]
            padded = min(-(-length // VECTOR) * VECTOR, columns - start, packed.shape[1] - first)
            spans[count, 0], spans[count, 1], spans[count, 2] = start, first, padded
            for step in range(length):
                places[start + step] = first + step
            run, count, first = run + 1, count + 1, first + length
        for band in range(bands):
            ahead = (row * bands + band + BANDS_AHEAD) * columns
            for each in range(count):
                left, place, width = spans[each, 0], spans[each, 1], spans[each, 2]
                prefetch(rows, ahead + np.int64(left))
                prefetch(rows, ahead + np.int64(left + width))
                for lane in range(width):
                    x = left + np.uint64(lane)
                    value = _calibrated(
                        rows[row, band, x], gain[band, x], offset[band, x], saturation
                    )
                    value = np.rint(value) if abs(value) <= limit else np.float32(UNUSABLE)
                    packed[band, place + np.uint64(lane)] = np.int32(value)
        for band, column, stand_in in patches:
            if places[column] >= 0:
                packed[band, places[column]] = packed[stand_in, places[column]]
