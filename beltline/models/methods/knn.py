"""The k nearest training spectra, by Euclidean distance."""

import numpy as np

from beltline.models.methods import Weights
from beltline.models.papers.lesson import Lesson
from beltline.models.papers.recipe import Classify, Recipe, by_spectrum, log_shares
from beltline.models.papers.search import search

SPACE = {"n_neighbors": range(1, 16), "weights": ["uniform", "distance"]}


def learn(lesson: Lesson, rng: np.random.Generator) -> Weights:
    from sklearn.neighbors import KNeighborsClassifier

    knn = search(KNeighborsClassifier(1, algorithm="brute"), SPACE, lesson, rng)
    return {
        "spectra": lesson.spectra,
        "labels": lesson.labels,
        "neighbours": np.array(knn.n_neighbors),
        "weighting": np.array(knn.weights),
    }


def ready(weights: Weights) -> Classify:
    from sklearn.neighbors import KNeighborsClassifier

    count, weighting = int(weights["neighbours"]), str(weights["weighting"])
    knn = KNeighborsClassifier(count, weights=weighting, algorithm="brute")
    knn.fit(weights["spectra"], weights["labels"])
    return by_spectrum(lambda spectra: log_shares(knn.predict_proba(spectra)), batch=4096)


method = Recipe(learn, ready, most_examples=5000)
