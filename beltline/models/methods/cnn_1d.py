"""Convolutions along one pixel's spectrum."""

import numpy as np

from beltline.models.methods import Weights
from beltline.models.papers.lesson import Lesson
from beltline.models.papers.recipe import Recipe, exported


def learn(lesson: Lesson, rng: np.random.Generator) -> Weights:
    from beltline.models.papers.descent import Schedule, descend, export
    from beltline.models.papers.layers import cnn_1d

    return export(
        descend(cnn_1d, lesson, Schedule(600, most_on_cpu=200_000, batch=64), rng), lesson
    )


method = Recipe(learn, exported(batch=64), scaling="both")
