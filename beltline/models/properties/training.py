"""Train a property model, and calibrate it on samples that it had not seen."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from tqdm import tqdm

from beltline.models.container import origin
from beltline.models.learners.network import for_each_class
from beltline.models.learners.novelty import place_limit, remember
from beltline.models.properties.blend import fit_blend
from beltline.models.properties.curves import Ensemble
from beltline.models.properties.intervals import HeldOut, calibrate
from beltline.models.properties.model import Estimator, PropertyModel, appearance, shapes
from beltline.models.properties.samples import FEWEST_SAMPLES, Samples
from beltline.spectra.arrays import Floats, Integers

FOLDS = 10  # with fewer, a fold's model is much worse than the last, and intervals too wide
LEAST_LIMIT = 0.005  # of the domain, as a distance between SNV spectra
MOST_MEDIANS = 6  # of the held-out distances: a few stray spectra must not widen the domain

Fit = Callable[[Samples, np.random.Generator], Ensemble]

log = logging.getLogger(__name__)


def train_property(
    samples: Samples,
    fit: Fit = fit_blend,
    method: str = "blend",
    seed: int = 0,
    provenance: dict[str, Any] | None = None,
    folds: int = FOLDS,
) -> PropertyModel:
    """Fit once for each fold, then on all. Whatever `fit` selects is thus nested in the folds."""
    samples, rng = with_trainable_finishes(samples), np.random.default_rng(seed)
    finishes, splits = np.unique(samples.finishes).tolist(), samples.splits(rng, folds)
    measured = samples.values
    estimated, distance = np.zeros((2, len(measured)))
    finish, covered = np.zeros(len(measured), int), np.zeros(len(measured), bool)
    for taught, held in tqdm(splits, f"Validating {method}", unit="fold", delay=2, leave=False):
        trial = _fit_estimator(samples.take(taught), finishes, fit, rng)
        estimated[held], finish[held], distance[held] = trial(samples.bands, samples.spectra[held])
    limit = place_limit(
        distance, LEAST_LIMIT, max(LEAST_LIMIT, MOST_MEDIANS * float(np.median(distance)))
    )
    held_out = HeldOut(measured, estimated, samples.groups, finish, distance <= limit, covered)
    for taught, held in splits:
        margins = calibrate(held_out.take(taught), len(finishes))
        low, high = margins.around(estimated[held], finish[held], held_out.in_domain[held])
        covered[held] = (low <= measured[held]) & (measured[held] <= high)
    return PropertyModel(
        samples.target,
        samples.sensor,
        method,
        samples.bands,
        tuple(finishes),
        _fit_estimator(samples, finishes, fit, rng),
        calibrate(held_out, len(finishes)),
        limit,
        held_out,
        origin(seed) | (provenance or {}),
    )


def with_trainable_finishes(samples: Samples) -> Samples:
    counts = Counter(finish for finish, _ in set(zip(samples.finishes, samples.names, strict=True)))
    rarest, count = counts.most_common()[-1]
    if count >= FEWEST_SAMPLES:
        return samples
    log.warning(
        "One model will serve every finish: %r has %d samples, and a model of its own needs %d.",
        str(rarest),
        count,
        FEWEST_SAMPLES,
    )
    return pooled(samples)


def pooled(samples: Samples) -> Samples:
    return replace(samples, finishes=np.full(len(samples.values), ""))


def _fit_estimator(
    samples: Samples, finishes: list[str], fit: Fit, rng: np.random.Generator
) -> Estimator:
    finish = np.searchsorted(finishes, samples.finishes)
    rule = _finish_rule(appearance(samples.bands, samples.spectra), finish)
    ensembles = [fit(samples.take(finish == each), rng) for each in range(len(finishes))]
    remembered = remember(shapes(samples.bands, samples.spectra), finish, rng)
    return Estimator(tuple(ensembles), *rule, remembered)


def _finish_rule(looks: Floats, finish: Integers) -> tuple[Floats, Floats]:
    if not finish.any():
        return np.zeros((1, looks.shape[1])), np.zeros(1)
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    rule = LinearDiscriminantAnalysis("lsqr", shrinkage="auto").fit(looks, finish)
    return for_each_class(rule.coef_, rule.intercept_)
