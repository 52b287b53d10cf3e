"""Minimum-wavelength mapping: where a spectrum dips furthest below its hull, and how far."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from beltline.spectra.arrays import Floats, Mask, kernel

REACH_PX = 2  # a pixel's minimum depends on no pixel further away
LEAST_DIP = 6  # standard deviations; noise alone spans about 4.5 over 50 bands


def find_minima(wavelength_nm: Floats, spectra: Floats, noise: Floats | float = 0) -> Floats:
    """Each row's position in nm and depth, as a share of its upper convex hull: (2, rows).

    Both come from a parabola through the deepest band and its neighbours. A dip that `noise`
    could have made has no position and a depth of 0. A row with a NaN has neither.
    """
    least_dip = np.zeros(len(spectra)) + LEAST_DIP * noise
    return _minima(np.asarray(wavelength_nm, float), np.array(spectra, float, order="C"), least_dip)


def map_minima(wavelength_nm: Floats, reflectance: Floats, mask: Mask) -> Floats:
    """(rows, bands, columns) to (2, rows, columns), with NaN off the mask.

    A pixel is averaged with its masked neighbours, and their differences tell the noise.
    """
    own = reflectance.transpose(0, 2, 1)[mask]
    finite, mask = np.isfinite(own).all(axis=1), mask.copy()
    mask[mask], own = finite, own[finite]
    around = _around(mask)
    neighbours = np.diff(around.indptr).astype(np.float32)
    means = around @ own / neighbours[:, None]
    scale = np.vecdot(own, means) / np.maximum(np.vecdot(means, means), 1e-12)  # shading
    shapes = own - scale[:, None] * means
    pooled = around @ np.vecdot(shapes, shapes) / (len(wavelength_nm) - 1) / neighbours
    noise = np.sqrt(pooled / np.maximum(neighbours - 1, 1))
    maps = np.full((2, *mask.shape), np.nan, np.float32)
    maps[:, mask] = find_minima(wavelength_nm, means, noise)
    return maps


def _around(mask: Mask) -> sparse.csr_array:
    """A matrix that adds up, for each masked pixel, the masked ones in its 3 x 3 square."""
    count, numbers = np.count_nonzero(mask), np.full(np.add(mask.shape, 2), -1, np.int32)
    numbers[1:-1, 1:-1][mask] = np.arange(count)
    squares = sliding_window_view(numbers, (3, 3))[mask].reshape(count, 9)
    near, ends = squares[squares >= 0], np.r_[0, np.count_nonzero(squares >= 0, axis=1).cumsum()]
    return sparse.csr_array((np.ones(len(near), np.float32), near, ends), shape=(count, count))


@kernel
def _minima(nm: Floats, spectra: Floats, least_dip: Floats) -> Floats:
    found = np.full((2, len(spectra)), np.nan)
    hull = np.empty(len(nm))
    for row, values in enumerate(spectra):
        if not np.isfinite(values).all():
            continue
        _upper_hull(nm, values, hull)
        found[1, row] = 0
        if hull.min() <= 0:  # too dark to divide by
            continue
        depth = 1 - values / hull
        band = depth.argmax()
        if depth[band] < 1e-6 or hull[band] - values[band] < least_dip[row]:
            continue
        # The hull touches both ends, so the deepest band has two neighbours.
        before, after = nm[band] - nm[band - 1], nm[band + 1] - nm[band]
        rise = (depth[band] - depth[band - 1]) / before
        fall = (depth[band] - depth[band + 1]) / after
        slope = (rise * after - fall * before) / (before + after)
        shift = slope * (before + after) / (2 * (rise + fall))
        found[0, row], found[1, row] = nm[band] + shift, min(depth[band] + slope * shift / 2, 1)
    return found


@kernel
def _upper_hull(nm: Floats, values: Floats, hull: Floats) -> None:
    """Andrew's monotone chain, drawn into `hull` at every band."""
    corners, count = np.empty(len(nm), np.int64), 0
    for c in range(len(nm)):
        while count >= 2:
            a, b = corners[count - 2], corners[count - 1]
            if (values[b] - values[a]) * (nm[c] - nm[a]) > (values[c] - values[a]) * (
                nm[b] - nm[a]
            ):
                break
            count -= 1
        corners[count], count = c, count + 1
    for corner in range(count - 1):
        a, b = corners[corner], corners[corner + 1]
        for band in range(a, b + 1):
            hull[band] = values[a] + (values[b] - values[a]) * (nm[band] - nm[a]) / (nm[b] - nm[a])
