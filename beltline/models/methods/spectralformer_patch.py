"""SpectralFormer on the patch around each pixel."""

import numpy as np

from beltline.models.methods import Weights
from beltline.models.papers.lesson import Lesson
from beltline.models.papers.recipe import Recipe, exported


def learn(lesson: Lesson, rng: np.random.Generator) -> Weights:
    from beltline.models.papers.transformer import learn_transformer

    return learn_transformer(lesson, rng, group=7, fusion=True)


method = Recipe(learn, exported(batch=4), scaling="both", patch_px=9)
