"""The steel paper's 2D-CNN: trained on patches, and run over whole regions at once.

Neighbouring patches overlap, so each convolution is worked out once at each site and shared.
"""

from typing import Any

import numpy as np

from beltline.models.methods import Weights
from beltline.models.papers.lesson import Lesson
from beltline.models.papers.recipe import Classify, Recipe
from beltline.spectra.arrays import Floats, Integers, kernel
from beltline.spectra.surroundings import Surroundings

BLOCK = 256  # sites whose neighbours' features stay in the processor's cache


def learn(lesson: Lesson, rng: np.random.Generator) -> Weights:
    from beltline.models.papers.descent import Schedule, descend
    from beltline.models.papers.layers import cnn_2d

    return unpack(descend(cnn_2d, lesson, Schedule(200, most_on_cpu=500_000), rng))


def unpack(network: Any) -> Weights:
    """Filters as (down, right, inputs, outputs), with batch normalisation folded into them."""
    from torch.nn.utils import fuse_conv_bn_eval

    _, *blocks, _, last = network
    tensors = {"slopes": last.weight.T, "biases": last.bias}
    for number, (convolution, normalisation, _) in enumerate(blocks, start=1):
        fused = fuse_conv_bn_eval(convolution, normalisation)
        tensors[f"filters_{number}"] = fused.weight.permute(2, 3, 1, 0)
        tensors[f"biases_{number}"] = fused.bias
    return {name: tensor.detach().contiguous().numpy() for name, tensor in tensors.items()}


def ready(weights: Weights) -> Classify:
    # Bands are many and features few, so the first layer multiplies before it gathers.
    first = np.hstack(list(weights["filters_1"].reshape(9, *weights["filters_1"].shape[2:])))

    def layer(number: int, features: Floats, around: Integers) -> Floats:
        gathered = features.take(around, axis=0).reshape(len(around), -1)
        sums = gathered @ weights[f"filters_{number}"].reshape(gathered.shape[1], -1)
        return _rectify(sums, weights[f"biases_{number}"])

    def classify(spectra: Floats, surroundings: Surroundings) -> Floats:
        around, (pixels, within_one, _, _) = surroundings.around, surroundings.ring_ends
        taps = (spectra @ first).reshape(pixels, 3, 3, -1)
        one = _rectify(_add_taps(taps, surroundings.pixel, around), weights["biases_1"])
        two = np.vstack([layer(2, one, block) for block in _blocks(around[:within_one])])
        scores = [layer(3, two, block) @ weights["slopes"] for block in _blocks(around[:pixels])]
        return np.vstack(scores) + weights["biases"]

    return classify


def _blocks(around: Integers) -> list[Integers]:
    return np.split(around, range(BLOCK, len(around), BLOCK))


@kernel
def _rectify(sums: Floats, biases: Floats) -> Floats:
    for site in range(len(sums)):
        for feature in range(min(sums.shape[1], len(biases))):
            sums[site, feature] = max(sums[site, feature] + biases[feature], np.float32(0))
    return sums


@kernel
def _add_taps(taps: Floats, pixel: Integers, around: Integers) -> Floats:
    sums = np.zeros((len(around), taps.shape[3]), np.float32)
    for site in range(len(around)):
        for down in range(3):
            for right in range(3):
                shown = pixel[around[site, down, right]]
                for feature in range(taps.shape[3]):
                    sums[site, feature] += taps[shown, down, right, feature]
    return sums


method = Recipe(learn, ready, scaling="bands", patch_px=7)
