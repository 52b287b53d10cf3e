"""The steel paper's convolutions over bands, rows and columns at once."""

import numpy as np

from beltline.models.methods import Weights
from beltline.models.papers.lesson import Lesson
from beltline.models.papers.recipe import Recipe, exported


def learn(lesson: Lesson, rng: np.random.Generator) -> Weights:
    from beltline.models.papers.descent import Schedule, descend, export
    from beltline.models.papers.layers import cnn_3d

    return export(descend(cnn_3d, lesson, Schedule(200, most_on_cpu=50_000), rng), lesson)


method = Recipe(learn, exported(batch=4), scaling="bands", patch_px=7)
