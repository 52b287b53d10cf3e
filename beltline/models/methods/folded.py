"""The default for cameras: a folded projection and a small network."""

from dataclasses import dataclass

import numpy as np

from beltline.models.examples import Examples
from beltline.models.methods import Weights
from beltline.models.network import fit_network, run_network
from beltline.models.novelty import distances, remember
from beltline.spectra.arrays import Floats, Integers, Mask
from beltline.spectra.folding import project
from beltline.spectra.neighbourhood import find_neighbours, smooth
from beltline.spectra.pixels import Pixels
from beltline.spectra.preprocessing import Bands, savitzky_golay, unit_rms
from beltline.spectra.resampling import resampling_matrix


def fit(examples: Examples, rng: np.random.Generator) -> Weights:
    bands, count = examples.bands, len(examples.bands.axis)
    smoothing = np.zeros((count, count))
    for part in bands.cameras:
        size = part.stop - part.start
        smoothing[part, part] = savitzky_golay(size, 9) @ (np.eye(size) - 1 / size)
    clean = examples.spectra @ smoothing
    matrix = smoothing @ np.linalg.svd(unit_rms(clean), full_matrices=False)[2][:16].T
    rows = rng.integers(len(clean), size=8000)
    noise = rng.normal(size=(len(rows), count)) * rng.uniform(0, 0.15, (len(rows), 1))
    features = unit_rms((examples.spectra[rows] + noise * clean.std(1)[rows, None]) @ matrix)
    return fit_network(features, examples.labels[rows], 32, 10, rng) | {
        "matrix": matrix.astype(np.float32),
        "smoothing": smoothing.astype(np.float32),
        "remembered": remember(bands.standardise(clean), examples.labels, rng),
    }


@dataclass(frozen=True)
class Folded:
    bands: Bands
    weights: Weights
    reach_px = 1

    def score_pixels(self, pixels: Pixels) -> tuple[Floats, Mask]:
        matrix = resampling_matrix(pixels.wavelength_nm, self.bands) @ self.weights["matrix"]
        features, usable = project(pixels.reflectance, matrix)
        features = smooth(features, find_neighbours(pixels.mask, usable), self.reach_px)
        return run_network(self.weights, unit_rms(features)), usable

    def score_objects(
        self, spectra: Floats, sizes: Integers | None, votes: Floats | None
    ) -> tuple[Floats, Floats]:
        clean = self.bands.standardise(spectra @ self.weights["smoothing"])
        scores = run_network(self.weights, unit_rms(spectra @ self.weights["matrix"]))
        return scores.T, distances(clean, self.weights["remembered"]).min(axis=1)


load = Folded
