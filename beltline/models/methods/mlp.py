"""The steel paper's multilayer perceptron, on single pixels."""

import numpy as np

from beltline.models.methods import Weights
from beltline.models.papers.lesson import Lesson
from beltline.models.papers.recipe import Recipe, exported


def learn(lesson: Lesson, rng: np.random.Generator) -> Weights:
    from beltline.models.papers.descent import Schedule, descend, export
    from beltline.models.papers.layers import mlp

    return export(descend(mlp, lesson, Schedule(200, most_on_cpu=2_000_000), rng), lesson)


method = Recipe(learn, exported(batch=512), scaling="bands")
