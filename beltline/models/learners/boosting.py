"""LightGBM's trees among a model's arrays, in its own text format."""

import numpy as np
from lightgbm import Booster
from lightgbm.basic import LightGBMError

from beltline.spectra.arrays import Array


def pack_trees(trees: Booster) -> Array:
    return np.frombuffer(trees.model_to_string().encode(), np.uint8)


def unpack_trees(packed: Array) -> Booster:
    try:
        return Booster(model_str=packed.tobytes().decode())
    except LightGBMError as error:
        raise ValueError(error) from error
