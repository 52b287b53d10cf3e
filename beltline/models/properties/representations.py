"""An object's pixels as one median spectrum, or as fifteen typical ones.

Both first drop the pixels that lie over three standard deviations from the object's mean, as the
root mean square over the bands. Judged band by band, noise alone would drop half of them.
"""

import numpy as np
from numpy.typing import NDArray

from beltline.spectra.arrays import Floats, Integers, Mask, kernel
from beltline.spectra.pixels import REFLECTANCE_SCALE, UNUSABLE

SIGMAS = 3
CLUSTERS = 15
MOST_CLUSTERED_PX = 600  # the time to cluster grows with the square
DROPPED = 32_767  # sorts above every reading

Packed = NDArray[np.int16]  # (bands, pixels)


def median_spectra(reflectance: Packed, owner: Integers, objects: Integers) -> Floats:
    """A row for each of `objects`, which `owner` numbers. It is zero if no pixel is usable."""
    reflectance = np.ascontiguousarray(reflectance)
    edges = np.flatnonzero(np.diff(owner, prepend=-2, append=-2))
    runs, run_owner = np.column_stack([edges[:-1], edges[1:]]), owner[edges[:-1]]
    medians = np.zeros((len(objects), len(reflectance)))
    for median, each in zip(medians, objects, strict=True):
        pixels = _gather(reflectance, runs[run_owner == each])
        _median(pixels, typical_pixels(pixels), median)
    return medians / REFLECTANCE_SCALE


def clustered_spectra(pixels: Packed) -> Floats:
    """The means of Ward's clusters of one object's pixels. If there are too few, they repeat."""
    from scipy.cluster.hierarchy import fcluster, linkage

    kept = np.flatnonzero(typical_pixels(np.ascontiguousarray(pixels)))
    spectra = pixels[:, kept[:: len(kept) // MOST_CLUSTERED_PX + 1]].T / REFLECTANCE_SCALE
    if len(spectra) > CLUSTERS:
        cluster = fcluster(linkage(spectra, "ward"), CLUSTERS, "maxclust")
        spectra = np.array([spectra[cluster == each].mean(axis=0) for each in np.unique(cluster)])
    return np.resize(spectra, (CLUSTERS, len(pixels)))


@kernel
def _gather(reflectance: Packed, runs: Integers) -> Packed:
    pixels = np.empty((len(reflectance), (runs[:, 1] - runs[:, 0]).sum()), np.int16)
    for band in range(len(reflectance)):
        source, target, place = reflectance[band], pixels[band], np.uint64(0)
        for run in range(len(runs)):
            for pixel in range(np.uint64(runs[run, 0]), np.uint64(runs[run, 1])):
                target[place] = source[pixel]
                place += np.uint64(1)
    return pixels


@kernel
def typical_pixels(pixels: Packed) -> Mask:
    bands, count = pixels.shape
    lowest = np.zeros(count, np.int16)
    for band in range(bands):
        readings = pixels[band]
        for pixel in range(count):
            lowest[pixel] = min(lowest[pixel], readings[pixel])
    usable = lowest != UNUSABLE
    weights = usable.astype(np.float32) / np.float32(max(usable.sum(), 1))
    squares, apart = np.zeros(count, np.float32), np.empty(count, np.float32)
    for band in range(bands):
        readings, mean, variance = pixels[band], np.float32(0), np.float32(0.01)
        for pixel in range(count):
            mean += weights[pixel] * np.float32(readings[pixel])
        for pixel in range(count):
            apart[pixel] = (np.float32(readings[pixel]) - mean) ** 2
            variance += weights[pixel] * apart[pixel]
        for pixel in range(count):
            squares[pixel] += apart[pixel] / variance
    kept: Mask = usable & (squares <= SIGMAS**2 * bands)
    return kept


@kernel
def _median(pixels: Packed, kept: Mask, median: Floats) -> None:
    """The lower median, by bisection: counting vectorises, where sorting does not."""
    count, rank = len(kept), (kept.sum() + 1) // 2
    floor = np.where(kept, np.int16(UNUSABLE), np.int16(DROPPED))
    readings = np.empty(count, np.int16)
    for band in range(len(pixels) if rank else 0):
        source, least, most = pixels[band], np.int16(DROPPED), np.int16(UNUSABLE)
        for pixel in range(count):
            readings[pixel] = max(source[pixel], floor[pixel])
            least, most = min(least, readings[pixel]), max(most, source[pixel])
        low, high = int(least), int(most)
        while low < high:
            middle, below = np.int16((low + high) >> 1), np.int32(0)
            for pixel in range(count):
                below = np.int32(below + np.int32(readings[pixel] <= middle))
            low, high = (low, int(middle)) if below >= rank else (int(middle) + 1, high)
        median[band] = low
