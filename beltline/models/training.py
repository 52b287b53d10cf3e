"""Train a classifier from spectra or from labelled pixels, and validate it by physical object."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from beltline.models.classifier import Classifier
from beltline.models.classify import Verdicts, classify_pixels, judge_objects, judge_spectra
from beltline.models.evaluation import Validation, grouped_splits, score_classes
from beltline.models.examples import Examples
from beltline.models.gathering import Ranges, examples_from_pixels, examples_from_spectra
from beltline.models.methods import choose_method, find_method
from beltline.models.novelty import place_limit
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
) -> Classifier:
    """Fit once for each fold, to score the method and place its unknown limit, then on all."""
    method, rng = choose_method(method, sensor), np.random.default_rng(seed)
    splits = grouped_splits(examples.groups, examples.labels, rng)
    guesses, distances = np.full(len(examples.labels), -1), np.zeros(len(examples.labels))
    with tqdm(desc="Training", total=len(splits) + 1, unit="fit", delay=3, leave=False) as progress:
        for taught, held in splits:
            trial = fit(examples.take(taught), sensor, method, rng)
            verdicts = judge_examples(trial, examples.take(held))
            guesses[held], distances[held] = verdicts.best_guess, verdicts.novelty
            progress.update()
        model = fit(examples, sensor, method, rng)
    tested = guesses >= 0
    limit = place_limit(distances[tested], *find_method(method).UNKNOWN_BETWEEN)
    validation = score_classes(
        examples.labels[tested],
        guesses[tested],
        distances[tested] <= limit,
        len(examples.classes),
        len(splits),
    )
    facts = {
        "trained_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "beltline": version("beltline"),
        "seed": seed,
        "objects": len(np.unique(examples.groups)),
        "spectra": len(examples.labels),
        "pixels": sum(int((scene.owner >= 0).sum()) for scene in examples.scenes),
    }
    facts |= provenance or {}
    return replace(model, unknown_distance=limit, validation=validation, provenance=facts)


def fit(examples: Examples, sensor: str, method: str, rng: np.random.Generator) -> Classifier:
    """One fit with no validation. Its verdicts' novelty is the method's own distance."""
    weights = find_method(method).fit(examples, rng)
    untested = Validation(0, ())
    return Classifier(sensor, method, examples.classes, examples.bands, weights, 1.0, untested, {})


def judge_examples(model: Classifier, examples: Examples) -> Verdicts:
    """A verdict for each row, reached as it would be on a line."""
    if not examples.scenes:
        return judge_spectra(model, examples.bands.axis, examples.spectra)
    count = len(examples.labels)
    found = Verdicts(np.zeros(count, int), np.zeros(count), np.zeros(count))
    for scene in examples.scenes:
        scores = classify_pixels(model, scene.pixels)
        verdicts = judge_objects(model, scene.pixels, scores, scene.owner, count)
        here = np.unique(scene.owner[scene.owner >= 0])
        for name, values in vars(verdicts).items():
            getattr(found, name)[here] = values[here]
    return found
