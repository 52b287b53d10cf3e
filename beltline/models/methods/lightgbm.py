"""Gradient-boosted trees on the bands themselves, kept in LightGBM's own text format."""

import numpy as np
from lightgbm import LGBMClassifier

from beltline.models.learners.boosting import pack_trees, unpack_trees
from beltline.models.methods import Weights
from beltline.models.papers.lesson import Lesson
from beltline.models.papers.recipe import Classify, Recipe, by_spectrum
from beltline.models.papers.search import search

SPACE = {
    "n_estimators": [40, 80],
    "learning_rate": [0.05, 0.1, 0.2],
    "num_leaves": [4, 8, 16],
    "min_child_samples": [2, 5, 20],
    "colsample_bytree": [0.1, 0.3],
}


def learn(lesson: Lesson, rng: np.random.Generator) -> Weights:
    untuned = LGBMClassifier(
        objective="multiclass",
        num_class=lesson.classes,
        class_weight="balanced",
        min_child_samples=1,
        min_data_in_bin=1,
        max_bin=63,
        random_state=int(rng.integers(2**31)),
        n_jobs=1,
        verbosity=-1,
    )
    return {"trees": pack_trees(search(untuned, SPACE, lesson, rng).booster_)}


def ready(weights: Weights) -> Classify:
    trees = unpack_trees(weights["trees"])
    return by_spectrum(
        lambda spectra: np.asarray(trees.predict(spectra, raw_score=True, num_threads=1))
    )


method = Recipe(learn, ready)
