"""Train a classifier from spectra or from labelled pixels, and validate it by physical object."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from beltline.models.classifier import Classifier
from beltline.models.container import origin
from beltline.models.examples import Examples
from beltline.models.lessons.gathering import Ranges, examples_from_pixels, examples_from_spectra
from beltline.models.methods import METHODS, choose_method, find_method
from beltline.models.validation.evaluation import Validation, grouped_splits
from beltline.models.validation.held_out import HeldOut
from beltline.spectra.arrays import Integers
from beltline.spectra.pixels import Pixels


def train_on_spectra(
    axis: ArrayLike,
    values: ArrayLike,
    labels: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    sensor: str = "nir",
    joins_nm: Sequence[float] = (),
    ranges_nm: Ranges = (),
    **options: Any,
) -> Classifier:
    """A spectrum, a class name and the name of its physical object in each row.

    Without `groups`, each row is an object of its own. Further options go to `train`.
    """
    examples = examples_from_spectra(axis, values, labels, groups, joins_nm, ranges_nm)
    return train(examples, sensor=sensor, **options)


def train_on_pixels(
    captures: Sequence[tuple[Pixels, Integers]],
    classes: Sequence[str],
    *,
    joins_nm: Sequence[float] = (),
    ranges_nm: Ranges = (),
    **options: Any,
) -> Classifier:
    """Pixels, each with a label image the size of their mask: 0 unlabelled, 1 `classes[0]`, ...

    Each connected region of one label is a physical object. Further options go to `train`.
    """
    return train(examples_from_pixels(captures, classes, joins_nm, ranges_nm), **options)


def train(
    examples: Examples,
    *,
    sensor: str = "nir",
    method: str | None = None,
    seed: int = 0,
    provenance: dict[str, Any] | None = None,
    **settings: Any,
) -> Classifier:
    """Fit once for each fold, to score the method and place its unknown limit, then on all.

    The papers' methods have the setting `scaling`, and networks also `epochs`.
    """
    method, rng = choose_method(method, sensor), np.random.default_rng(seed)
    splits = grouped_splits(examples.groups, examples.labels, rng)[: METHODS[method].folds]
    held_out = HeldOut(examples, method)
    with tqdm(desc="Training", total=len(splits) + 1, unit="fit", delay=3, leave=False) as progress:
        for taught, held in splits:
            held_out.test(fit(examples.take(taught), sensor, method, rng, **settings), held)
            progress.update()
        model = fit(examples, sensor, method, rng, **settings)
    facts = origin(seed) | {
        "objects": len(np.unique(examples.groups)),
        "spectra": len(examples.labels),
        "pixels": sum(int((scene.owner >= 0).sum()) for scene in examples.scenes),
    }
    facts |= {key: value for key, value in settings.items() if value} | (provenance or {})
    limit, validation = held_out.unknown_distance, held_out.by_object()
    return replace(model, unknown_distance=limit, validation=validation, provenance=facts)


def fit(
    examples: Examples, sensor: str, method: str, rng: np.random.Generator, **settings: Any
) -> Classifier:
    """One fit with no validation. Its verdicts' novelty is the method's own distance."""
    weights = find_method(method, **settings).fit(examples, rng)
    untested = Validation(0, ())
    return Classifier(sensor, method, examples.classes, examples.bands, weights, 1.0, untested, {})
