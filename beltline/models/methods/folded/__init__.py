"""The default for cameras: a cheap head for every pixel, and a richer one for every object."""

import numpy as np

from beltline.models.examples import Examples
from beltline.models.learners.forest import Forest
from beltline.models.methods import Weights
from beltline.models.methods.folded.object_head import describe, fit_object_head, foreignness
from beltline.models.methods.folded.pixel_head import PixelHead
from beltline.models.methods.folded.pixel_training import fit_pixel_head
from beltline.spectra.arrays import Floats
from beltline.spectra.preprocessing import Bands

UNKNOWN_BETWEEN = (0.3, 0.5)  # outlines have unit size, so these are angles of 17 and 29 degrees
VOTE_WEIGHT = 0.25


def fit(examples: Examples, rng: np.random.Generator) -> Weights:
    return fit_pixel_head(examples, rng) | fit_object_head(examples, rng)


class Folded:
    def __init__(self, bands: Bands, weights: Weights) -> None:
        head = PixelHead(bands, weights)
        self.score_pixels = head.score
        self.reach_px: int = head.feature_reach_px + head.score_reach_px
        self.weights, features = weights, describe(weights, np.ones((1, len(bands.axis)), "f"))
        self._forest = Forest(weights, features.shape[1], len(weights["output_bias"]))

    def score_objects(self, spectra: Floats, votes: Floats | None) -> tuple[Floats, Floats]:
        spectra = spectra.astype(np.float32)
        probabilities = self._forest.vote(describe(self.weights, spectra))
        if votes is not None:
            probabilities += VOTE_WEIGHT * (votes - probabilities)
        return probabilities, foreignness(self.weights, spectra)


load = Folded
