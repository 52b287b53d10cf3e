"""A random forest on the bands themselves."""

import numpy as np

from beltline.models.learners.forest import Forest, pack_forest
from beltline.models.methods import Weights
from beltline.models.papers.lesson import Lesson
from beltline.models.papers.recipe import Classify, Recipe, by_spectrum, log_shares
from beltline.models.papers.search import search

SPACE = {
    "n_estimators": [50, 100, 150],
    "max_depth": [10, 20, None],
    "min_samples_leaf": [1, 2, 4],
    "max_features": ["log2", "sqrt"],
}


def learn(lesson: Lesson, rng: np.random.Generator) -> Weights:
    from sklearn.ensemble import RandomForestClassifier

    untuned = RandomForestClassifier(class_weight="balanced", random_state=rng.integers(2**31))
    return pack_forest(search(untuned, SPACE, lesson, rng))


def ready(weights: Weights) -> Classify:
    forest = Forest(weights, int(weights["bands"]), int(weights["classes"]))
    return by_spectrum(lambda spectra: log_shares(forest.vote(spectra)), batch=256)


method = Recipe(learn, ready, most_examples=10_000)
