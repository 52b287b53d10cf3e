"""Classifies every pixel: a folded projection, a mean over neighbours, and a small network."""

from dataclasses import dataclass

import numpy as np

from beltline.models.learners.network import run_network
from beltline.models.methods import Weights
from beltline.spectra.arrays import Floats, Mask, kernel
from beltline.spectra.folding import Projection
from beltline.spectra.neighbourhood import find_neighbours, smooth
from beltline.spectra.pixels import Pixels
from beltline.spectra.preprocessing import Bands
from beltline.spectra.resampling import resampling_matrix


@dataclass(frozen=True)
class Design:
    """The size of a pixel head, and so its cost."""

    features: int  # over all cameras
    most_bins: int  # neighbouring bands are added up until no more than these are left
    units: int
    feature_reach_px: int
    score_reach_px: int
    varied_share: float  # of its examples, those made up from the objects' mean spectra


class PixelHead:
    def __init__(self, bands: Bands, weights: Weights) -> None:
        self.bands, self.weights = bands, weights
        self.feature_reach_px, self.score_reach_px = weights["reaches_px"].tolist()
        self._projections: dict[bytes, Projection] = {}

    def score(self, pixels: Pixels) -> tuple[Floats, Mask]:
        projected, usable = self._projection(pixels.wavelength_nm).apply(pixels.reflectance)
        neighbours = find_neighbours(pixels.mask, usable)
        features = normalise(smooth(projected, neighbours, self.feature_reach_px), self.bands)
        probabilities = run_network(self.weights, features)
        return smooth(probabilities, neighbours, self.score_reach_px), usable

    def _projection(self, axis: Floats) -> Projection:
        if (key := axis.tobytes()) not in self._projections:
            self._projections[key] = fold_basis(self.weights["basis"], axis, self.bands)
        return self._projections[key]


def fold_basis(basis: Floats, axis: Floats, bands: Bands) -> Projection:
    """For pixels that are measured on `axis`."""
    same = np.array_equal(axis, bands.axis)
    return Projection.fold(basis if same else resampling_matrix(axis, bands) @ basis)


def normalise(projected: Floats, bands: Bands) -> Floats:
    """Each camera's brightness and shape become its brightness, contrast, and shape at unit size.

    This is SNV taken after the projection, where noise can no longer swell the divisor. Both sides
    are (features, pixels).
    """
    return _normalise(np.ascontiguousarray(projected, np.float32), len(bands.cameras))


@kernel
def _normalise(projected: Floats, cameras: int) -> Floats:
    width, count = len(projected) // cameras, projected.shape[1]
    features = np.empty((cameras * (width + 1), count), np.float32)
    for camera in range(cameras):
        source, target = projected[camera * width :], features[camera * (width + 1) :]
        scales = np.full(count, 1e-12, np.float32)
        for shape in range(1, width):
            for x in range(count):
                scales[x] += source[shape, x] ** 2
        for x in range(count):
            size, level = np.sqrt(scales[x]), np.abs(source[0, x])
            target[0, x], target[1, x] = np.sqrt(level), size / (size + level)
            scales[x] = np.float32(1) / size
        for shape in range(1, width):
            for x in range(count):
                target[shape + 1, x] = source[shape, x] * scales[x]
    return features
