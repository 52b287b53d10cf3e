"""The table of methods. Each is a module here that is a `Method`, or has one named `method`."""

import importlib
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any, Protocol, cast

import numpy as np

from beltline.errors import InputError
from beltline.models.examples import Examples
from beltline.models.validation.evaluation import FOLDS
from beltline.spectra.arrays import Array, Floats, Mask
from beltline.spectra.pixels import Pixels
from beltline.spectra.preprocessing import Bands

Weights = dict[str, Array]


@dataclass(frozen=True)
class Kind:
    sensor: str
    settings: tuple[str, ...] = ()  # what a user may change
    folds: int = FOLDS  # of validation, each of which is one more fit
    needs_torch: bool = False  # to train, but never to run


CLASSICAL = Kind("nir", ("scaling",))
ENSEMBLE = Kind("nir", ("scaling",), folds=1)
NETWORK = Kind("nir", ("scaling", "epochs"), folds=1, needs_torch=True)

# The first for a sensor is its default.
METHODS = {
    "folded": Kind("nir"),
    "sam": CLASSICAL,
    "lda": CLASSICAL,
    "svm": CLASSICAL,
    "knn": CLASSICAL,
    "random-forest": ENSEMBLE,
    "lightgbm": ENSEMBLE,
    "mlp": NETWORK,
    "cnn-1d": NETWORK,
    "cnn-2d": NETWORK,
    "cnn-3d": NETWORK,
    "vit": NETWORK,
    "spectralformer": NETWORK,
    "spectralformer-patch": NETWORK,
    "logistic": Kind("raman"),
    "peaks": Kind("raman"),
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


def methods_for(sensor: str) -> list[str]:
    if suitable := [name for name, kind in METHODS.items() if kind.sensor == sensor]:
        return suitable
    raise InputError(f"The sensor must be nir or raman, not {sensor!r}.")


def choose_method(name: str | None, sensor: str) -> str:
    """The named one or the default, if it can be trained here."""
    suitable = methods_for(sensor)
    chosen = (name or suitable[0]).lower()
    if chosen not in suitable:
        raise InputError(
            f"There is no {sensor} method {name!r}. Use one of: {', '.join(suitable)}."
        )
    if METHODS[chosen].needs_torch and not all(map(find_spec, ("torch", "onnxscript"))):
        raise InputError("Networks are trained with an extra: pip install 'beltline[networks]'")
    return chosen


def find_method(name: str, **settings: Any) -> Method:
    """A setting of None keeps the method's own."""
    module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
    method: Any = getattr(module, "method", module)
    given = {key: value for key, value in settings.items() if value is not None}
    if strangers := sorted(given.keys() - METHODS[name].settings):
        raise InputError(f"--{strangers[0]} does not apply to {name}. Leave it out.")
    return cast(Method, replace(method, **given) if given else method)
