"""The spectral angle mapper: the class whose mean spectrum points most nearly the same way."""

import numpy as np

from beltline.models.methods import Weights
from beltline.models.papers.lesson import Lesson
from beltline.models.papers.recipe import Classify, Recipe, by_spectrum
from beltline.spectra.arrays import Floats
from beltline.spectra.preprocessing import unit_rms

NARROWEST = 1e-4  # as 1 − cosine, so about a degree


def learn(lesson: Lesson, rng: np.random.Generator) -> Weights:
    spectra, labels = lesson.spectra, lesson.labels
    means = np.array([spectra[labels == label].mean(axis=0) for label in range(lesson.classes)])
    own = _cosines(spectra, means)[np.arange(len(labels)), labels]
    # An angle is no probability. The scatter within the classes says how much of one matters.
    return {"means": means, "scatter": np.array(max(1 - own.mean(), NARROWEST), np.float32)}


def ready(weights: Weights) -> Classify:
    return by_spectrum(lambda spectra: _cosines(spectra, weights["means"]) / weights["scatter"])


def _cosines(spectra: Floats, means: Floats) -> Floats:
    cosines: Floats = unit_rms(spectra) @ unit_rms(means).T / spectra.shape[1]
    return cosines


method = Recipe(learn, ready)
