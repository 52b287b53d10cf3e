"""The passes over every band of every pixel. All else works on what little they leave."""

import numpy as np
from numpy.typing import NDArray

from beltline.spectra.arrays import Floats, Integers, Mask, kernel
from beltline.spectra.pixels import REFLECTANCE_SCALE, UNUSABLE

BLOCK = 1024  # pixels whose float32 copy stays in the processor's cache


def project(reflectance: NDArray[np.int16], matrix: Floats) -> tuple[Floats, Mask]:
    """`reflectance.T @ matrix` as (pixels, features), and which pixels are usable."""
    bands, count = reflectance.shape
    reflectance = np.ascontiguousarray(reflectance)
    features = np.empty((count, matrix.shape[1]), np.float32)
    lowest = np.zeros(count, np.int16)
    block = np.empty((bands, BLOCK), np.float32)
    for start in range(0, count, BLOCK):
        stop = min(start + BLOCK, count)
        _convert(reflectance, start, stop, block, lowest)
        np.matmul(block[:, : stop - start].T, matrix, out=features[start:stop])
    return features, lowest != UNUSABLE


def mean_spectra(
    reflectance: NDArray[np.int16], owner: Integers, count: int
) -> tuple[Floats, Integers]:
    """Each object's mean reflectance and its number of pixels. An owner of -1 is left out."""
    sizes = np.bincount(owner + 1, minlength=count + 1)[1:]
    edges = np.flatnonzero(np.diff(owner, prepend=-2, append=-2))
    sums = np.zeros((len(reflectance), count))
    _add_runs(np.ascontiguousarray(reflectance), edges, owner[edges[:-1]].astype(np.int64), sums)
    return (sums / (REFLECTANCE_SCALE * np.maximum(sizes, 1))).T, sizes


@kernel
def _convert(
    reflectance: NDArray[np.int16], start: int, stop: int, block: Floats, lowest: Integers
) -> None:
    least = lowest[start:stop]
    for band in range(len(reflectance)):
        source, target = reflectance[band, start:stop], block[band]
        for pixel in range(len(source)):
            target[pixel] = source[pixel]
            least[pixel] = min(least[pixel], source[pixel])


@kernel
def _add_runs(
    reflectance: NDArray[np.int16], edges: Integers, owners: Integers, sums: Floats
) -> None:
    for band in range(len(reflectance)):
        for run in range(len(owners)):
            if owners[run] >= 0:
                sums[band, owners[run]] += reflectance[band, edges[run] : edges[run + 1]].sum()
