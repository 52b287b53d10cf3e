"""What the empty belt looks like, and which pixels differ from it."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from beltline.spectra.arrays import Array, Floats, Integers, Mask, kernel
from beltline.spectra.calibration import Calibration
from beltline.spectra.hints import LANES, prefetch
from beltline.spectra.pixels import REFLECTANCE_SCALE

PROBE_BANDS = 20  # the belt is told from the load on these alone, so most of it is never read
REACH_ROWS = 2  # how far `foreground` looks ahead and back


@dataclass(frozen=True)
class Belt:
    """Spectra are at the probe bands. Limits are in units of the noise."""

    reflectance: Floats
    noise: Floats
    brightness_limit: float  # how far the belt's own texture goes along its spectrum
    shape_floor: float  # the squared difference in shape that noise alone gives
    shape_limit: float  # and how much more of it makes an object
    columns: tuple[int, int]  # outside these lie the conveyor's sides

    def contrast(self, rows: Array, calibration: Calibration) -> Floats:
        """Raw lines to (rows, columns): about 0 on the belt, over 1 on an object."""
        calibration.check(rows)
        bands = probe_bands(rows.shape[1])
        if len(bands) != len(self.noise):
            raise ValueError(f"expected {len(self.noise)} probe bands, found {len(bands)}")
        contrast = _contrast(rows, bands, calibration.gain, calibration.offset, *self._terms)
        contrast[:, : self.columns[0]] = contrast[:, self.columns[1] :] = 0
        return contrast

    @cached_property
    def _terms(self) -> tuple[Floats, Floats]:
        along = self.reflectance / self.noise
        terms = [1 / (REFLECTANCE_SCALE * self.noise), along, along / np.linalg.norm(along)]
        limits = [self.brightness_limit, self.shape_floor, self.shape_limit]
        return np.array(terms, np.float32), np.array(limits, np.float32)


@cache
def probe_bands(bands: int) -> Integers:
    """Spread evenly, and clear of the noisy ends."""
    count = min(bands, PROBE_BANDS)
    return ((np.arange(count) + 0.5) * bands / count).astype(np.int64)


@kernel
def _contrast(
    rows: Array, bands: Integers, gain: Floats, offset: Floats, terms: Floats, limit: Floats
) -> Floats:
    count, depth, columns = rows.shape
    contrast = np.empty((count, columns), np.float32)
    brighter, squares = np.empty(columns, np.float32), np.empty(columns, np.float32)
    for row in range(count):
        brighter[:] = squares[:] = 0
        for probe, band in enumerate(bands):
            turn, soon = divmod(probe + 4, len(bands))
            for x in range(0, columns, LANES):
                prefetch(rows, ((row + turn) * depth + bands[soon]) * columns + x)
            scale, belt, share = terms[0, probe], terms[1, probe], terms[2, probe]
            for x in range(columns):
                reflectance = np.float32(rows[row, band, x]) * gain[band, x] + offset[band, x]
                z = reflectance * scale - belt
                z = z if abs(z) < np.float32(1e9) else np.float32(0)  # NaN is no evidence
                brighter[x] += z * share
                squares[x] += z * z
        for x in range(columns):
            shape = squares[x] - brighter[x] ** 2 - limit[1]
            contrast[row, x] = (brighter[x] / limit[0]) ** 2 + shape / limit[2]
        for x in range(1, columns):  # a blind pixel must not cut an object in two
            blind = squares[x] == 0 and np.isnan(rows[row, bands[0], x] * gain[bands[0], x])
            if blind and squares[x - 1] > 0:
                contrast[row, x] = contrast[row, x - 1]
    return contrast


@kernel
def foreground(contrast: Floats) -> tuple[Mask, Floats]:
    """The mask and the smoothed contrast, less `REACH_ROWS` rows at each end.

    Optics smear a bright object over the belt beside it. So a pixel near the belt counts only
    if it has 40% of the strongest difference around it, which puts the edge where it really is.
    """
    rows, columns = contrast.shape[0] - 2 * REACH_ROWS, contrast.shape[1]
    mask, smooth = np.empty((rows, columns), np.bool_), np.empty((rows, columns), np.float32)
    total = np.empty(columns + 4, np.float32)
    most, least = np.empty_like(total), np.empty_like(total)
    for row in range(rows):
        a, b, c = contrast[row], contrast[row + 1], contrast[row + 2]
        d, e = contrast[row + 3], contrast[row + 4]
        for x in range(columns):
            total[x + 2] = b[x] + c[x] + d[x]
            most[x + 2] = max(a[x], b[x], c[x], d[x], e[x])
            least[x + 2] = min(a[x], b[x], c[x], d[x], e[x])
        for line in (total, most, least):
            line[:2], line[-2:] = line[2], line[-3]
        for x in range(columns):
            mean = (total[x + 1] + total[x + 2] + total[x + 3]) / np.float32(9)
            strongest = max(most[x], most[x + 1], most[x + 2], most[x + 3], most[x + 4])
            weakest = min(least[x], least[x + 1], least[x + 2], least[x + 3], least[x + 4])
            solid = c[x] + np.float32(0.4) >= np.float32(0.4**2) * strongest
            mask[row, x] = (mean > 1) & (solid | (weakest > np.float32(0.5)))
            smooth[row, x] = mean
    return mask, smooth
