"""The table of methods. Each is one module here that has what `Method` lists."""

import importlib
from typing import Protocol, cast

import numpy as np

from beltline.errors import InputError
from beltline.models.examples import Examples
from beltline.spectra.arrays import Array, Floats, Mask
from beltline.spectra.pixels import Pixels
from beltline.spectra.preprocessing import Bands

Weights = dict[str, Array]

# Name: the module, and the sensor that it suits. The first for a sensor is its default.
METHODS = {
    "folded": ("folded", "nir"),
    "logistic": ("logistic", "raman"),
}


class Scorer(Protocol):
    """A fitted method, ready to run."""

    reach_px: int

    def score_pixels(self, pixels: Pixels) -> tuple[Floats, Mask]:
        """Probabilities as float32 (classes, pixels), and which pixels are usable.

        The pixels come on the sensor's own axis, so that a method can fold the resampling.
        """

    def score_objects(self, spectra: Floats, votes: Floats | None) -> tuple[Floats, Floats]:
        """Probabilities as (objects, classes), and each object's distance from the training set.

        Spectra are finite and on the model's axis. Objects made of pixels also have `votes`: their
        pixels' mean probabilities.
        """


class Method(Protocol):
    UNKNOWN_BETWEEN: tuple[float, float]  # where validation may place the limit of the distance

    def fit(self, examples: Examples, rng: np.random.Generator) -> Weights: ...

    def load(self, bands: Bands, weights: Weights) -> Scorer: ...


def choose_method(name: str | None, sensor: str) -> str:
    suitable = [method for method, (_, kind) in METHODS.items() if kind == sensor]
    if not suitable:
        raise InputError(f"The sensor must be nir or raman, not {sensor!r}.")
    if name is not None and name not in suitable:
        raise InputError(
            f"There is no {sensor} method {name!r}. Use one of: {', '.join(suitable)}."
        )
    return name or suitable[0]


def find_method(name: str) -> Method:
    return cast(Method, importlib.import_module(f"{__name__}.{METHODS[name][0]}"))
