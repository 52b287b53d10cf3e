"""Linear discriminant analysis, with a search for how far to shrink the covariance."""

import numpy as np

from beltline.models.learners.network import for_each_class
from beltline.models.methods import Weights
from beltline.models.papers.lesson import Lesson
from beltline.models.papers.recipe import Classify, Recipe, by_spectrum
from beltline.models.papers.search import search


def learn(lesson: Lesson, rng: np.random.Generator) -> Weights:
    from scipy.stats import loguniform
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    untuned = LinearDiscriminantAnalysis("lsqr", shrinkage=0.1)
    lda = search(untuned, {"shrinkage": loguniform(1e-4, 1)}, lesson, rng)
    slopes, biases = for_each_class(lda.coef_, lda.intercept_)
    # In float64, since the scores are small differences between large sums.
    return {"slopes": slopes.T.astype(float), "biases": biases.astype(float)}


def ready(weights: Weights) -> Classify:
    return by_spectrum(lambda spectra: spectra @ weights["slopes"] + weights["biases"])


method = Recipe(learn, ready)
