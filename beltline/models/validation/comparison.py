"""Score several methods on the same splits by physical object."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from beltline.errors import InputError
from beltline.models.classifier import Classifier
from beltline.models.examples import Examples
from beltline.models.file import save_model
from beltline.models.methods import METHODS, choose_method, methods_for
from beltline.models.training import fit
from beltline.models.validation.evaluation import grouped_splits
from beltline.models.validation.held_out import HeldOut
from beltline.models.validation.speed import spectra_per_s

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contender:
    held_out: HeldOut
    # These three are of the first fold's model.
    fit_s: float  # of processor time
    size_bytes: int
    spectra_per_s: float


@dataclass(frozen=True)
class Comparison:
    examples: Examples
    sensor: str
    contenders: dict[str, Contender]
    left_out: dict[str, str]  # the reason, for each method that could not be fitted
    possible_folds: int


def compare(
    examples: Examples,
    methods: Sequence[str] = (),
    sensor: str = "nir",
    budget_s: float = 300,
    seed: int = 0,
    **settings: Any,
) -> Comparison:
    """All methods take the first fold, and then each further one that should fit the budget.

    Without `methods`, it compares all the sensor's. A setting goes to those that have it.
    """
    methods = list(dict.fromkeys(choose_method(name, sensor) for name in methods))
    splits = grouped_splits(examples.groups, examples.labels, np.random.default_rng(seed))
    if not splits:
        raise InputError(
            "No object can be held out, since each class has only one. To compare methods, "
            "give at least two separate objects of a class."
        )
    contenders: dict[str, Contender] = {}
    left_out: dict[str, str] = {}
    started = time.monotonic()
    for fold, (taught, held) in enumerate(splits):
        if fold and (time.monotonic() - started) * (fold + 1) / fold > budget_s:
            break
        for method in [name for name in methods or methods_for(sensor) if name not in left_out]:
            log.info("Fold %d of up to %d: %s", fold + 1, len(splits), method)
            # A method's result must not depend on which others take part.
            rng, before_s = np.random.default_rng([seed, fold]), time.process_time()
            own = {key: settings.get(key) for key in METHODS[method].settings}
            try:
                choose_method(method, sensor)
                model = fit(examples.take(taught), sensor, method, rng, **own)
            except InputError as error:
                left_out[method] = str(error)
                contenders.pop(method, None)
                continue
            if not fold:
                fit_s = time.process_time() - before_s
                size, speed = size_bytes(model), spectra_per_s(model, examples)
                contenders[method] = Contender(HeldOut(examples, method), fit_s, size, speed)
            contenders[method].held_out.test(model, held)
    if not contenders:
        raise InputError(" ".join(f"{method}: {reason}" for method, reason in left_out.items()))
    return Comparison(examples, sensor, contenders, left_out, len(splits))


def size_bytes(model: Classifier) -> int:
    with TemporaryDirectory() as folder:
        save_model(model, path := Path(folder, "model"))
        return path.stat().st_size
