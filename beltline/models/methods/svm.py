"""A support vector machine with a Gaussian kernel, in which each pair of classes has a duel."""

from typing import Any

import numpy as np

from beltline.models.methods import Weights
from beltline.models.papers.lesson import Lesson
from beltline.models.papers.recipe import Classify, Recipe, by_spectrum
from beltline.models.papers.search import search
from beltline.spectra.arrays import Floats

SHARPNESS = 2  # a pixel on the margin's edge has a probability of 98%


def learn(lesson: Lesson, rng: np.random.Generator) -> Weights:
    from scipy.stats import loguniform
    from sklearn.svm import SVC

    usual = 1 / (float(lesson.spectra.var(axis=0).sum()) + 1e-12)
    space = {"C": loguniform(1, 1e4), "gamma": loguniform(0.02 * usual, 5 * usual)}
    return unpack(search(SVC(C=100, gamma=usual, class_weight="balanced"), space, lesson, rng))


def unpack(svm: Any) -> Weights:
    sign = -1 if len(svm.classes_) == 2 else 1  # scikit-learn turns a single duel around
    return {
        "vectors": svm.support_vectors_.astype(np.float32),
        "vectors_per_class": svm.n_support_,
        "pulls": sign * svm.dual_coef_.T,
        "offsets": sign * svm.intercept_,
        "gamma": np.array(svm.gamma),
    }


def ready(weights: Weights) -> Classify:
    from sklearn.metrics.pairwise import rbf_kernel

    vectors, classes = weights["vectors"].astype(float), len(weights["vectors_per_class"])
    starts = np.cumsum(weights["vectors_per_class"])[:-1]
    first, second = np.triu_indices(classes, 1)

    def score(spectra: Floats) -> Floats:
        """Each class's worst margin. Only one that wins all its duels has a positive one."""
        likeness = rbf_kernel(vectors, spectra.astype(float), float(weights["gamma"]))
        by_class = zip(np.split(weights["pulls"], starts), np.split(likeness, starts), strict=True)
        pulls = np.array([pull.T @ like for pull, like in by_class])  # (class, opponent, rows)
        duels = pulls[first, second - 1] + pulls[second, first] + weights["offsets"][:, None]
        margins = np.full((classes, classes, len(spectra)), np.inf)
        margins[first, second], margins[second, first] = duels, -duels
        worst: Floats = margins.min(axis=1).T
        return SHARPNESS * worst

    return by_spectrum(score, batch=256)


method = Recipe(learn, ready, most_examples=5000)
