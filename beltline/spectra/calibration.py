"""Raw counts to reflectance, by dark and white references."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from beltline.errors import InputError
from beltline.spectra.arrays import Array, Floats, Integers, Mask, inlined, kernel
from beltline.spectra.hints import LANES, no_overlap, prefetch
from beltline.spectra.pixels import REFLECTANCE_SCALE, UNUSABLE
from beltline.spectra.runs import find_runs, slice_runs

DEAD_BELOW = 0.02  # of the usual span between dark and white
BLIND_ABOVE = 0.5  # of a column's cells being dead
BANDS_AT_ONCE = 4  # so that their gains stay in the processor's cache
SLICES_AHEAD = 24  # the processor cannot foresee reads that skip the belt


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

    def pack_runs(self, rows: Array, runs: Integers, packed: Array, first: int) -> int:
        """Write the runs into `packed` from its pixel `first` on, and say where the next go."""
        self.check(rows)
        slices = slice_runs(runs, first, LANES)
        flat = rows.ravel(), self.gain.ravel(), self.offset.ravel(), packed.reshape(-1, copy=False)
        _pack(*flat, len(packed), slices, self.saturation)
        if len(self.patches):
            _patch(slices, self.patches, packed)
        return int(slices[-1, 2] + slices[-1, 3]) if len(slices) else first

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
    counts: Array,
    gain: Floats,
    offset: Floats,
    packed: Array,
    bands: int,
    slices: Integers,
    top: float,
) -> None:
    """Where it can, a slice is packed `LANES` wide: what spills, the next one overwrites."""
    no_overlap()
    columns, pixels = len(gain) // bands, len(packed) // bands
    for low in range(0, bands, BANDS_AT_ONCE):
        high = min(low + BANDS_AT_ONCE, bands)
        for each in range(len(slices)):
            soon, later = each + SLICES_AHEAD, 0
            if soon >= len(slices):
                soon, later = min(soon - len(slices), each), BANDS_AT_ONCE * columns
            left, place, width = slices[each, 1], slices[each, 2], slices[each, 3]
            line = slices[each, 0] * gain.size
            ahead = slices[soon, 0] * gain.size + slices[soon, 1] - left + later
            cell, end, target = low * columns + left, high * columns + left, low * pixels + place
            if place + LANES <= pixels and end - columns + LANES <= gain.size:
                while cell < end:
                    prefetch(counts, ahead + cell)
                    prefetch(counts, ahead + cell + LANES - 1)
                    _pack_slice(counts, gain, offset, packed, top, line, cell, target, LANES)
                    cell, target = cell + columns, target + pixels
            while cell < end:
                _pack_slice(counts, gain, offset, packed, top, line, cell, target, width)
                cell, target = cell + columns, target + pixels


@inlined
def _pack_slice(
    counts: Array,
    gain: Floats,
    offset: Floats,
    packed: Array,
    top: float,
    line: int,
    cell: int,
    target: int,
    width: int,
) -> None:
    for lane in range(width):  # unsigned indices let the loop vectorise
        x = np.uint64(cell + lane)
        value = _calibrated(counts[np.uint64(line) + x], gain[x], offset[x], top)
        value = np.rint(value) if abs(value) <= np.float32(-UNUSABLE - 1) else np.float32(UNUSABLE)
        packed[np.uint64(target + lane)] = np.int32(value)


@kernel
def _patch(slices: Integers, patches: Integers, packed: Array) -> None:
    """`patches` are in the order of their columns."""
    columns = patches[:, 1]
    for _, left, place, width in slices:
        for each in range(np.searchsorted(columns, left), np.searchsorted(columns, left + width)):
            pixel = place + columns[each] - left
            packed[patches[each, 0], pixel] = packed[patches[each, 2], pixel]
