"""The default: kernel regressions on three views of the spectrum, weighted by held-out error.

Each view is fitted to the value and, if that is positive, to its logarithm.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from beltline.models.properties.curves import Ensemble, Kernel, Linear, Member, Scale, similarity
from beltline.models.properties.features import Scaling, preprocess, standardising
from beltline.models.properties.samples import Samples, Splits
from beltline.spectra.arrays import Floats

LENGTHS = (1.5, 6.0)  # of the kernel, where features lie 1 from their centre
RIDGES = np.logspace(-3, 1, 9)
COMPONENTS = 8
SHARPNESS = 2  # a member's weight falls with this power of its mean square error
LOG_TRUST = 1 / 3  # undoing a logarithm magnifies the rare large error that tuning did not meet
MOST_TUNED_ROWS = 400
MOST_ANCHORS = 2000

View = Callable[[Floats, Floats], Scaling]


@dataclass(frozen=True)
class Tuned:
    scale: Scale
    length: float
    ridge: float
    error: float  # mean square, on held-out samples, as is the bias
    bias: float


def _relevant(preprocessed: Floats, target: Floats) -> Scaling:
    """Band selection without a cut-off: each band counts by its correlation with the target."""
    scaling = standardising(preprocessed)
    return replace(scaling, gain=scaling.gain * (target @ scaling(preprocessed)) ** 2)


def _latent(preprocessed: Floats, target: Floats) -> Scaling:
    """Partial least squares scores, with the later ones counting for less."""
    from sklearn.cross_decomposition import PLSRegression

    scaling = standardising(preprocessed)
    scaled = scaling(preprocessed)
    pls = PLSRegression(min(COMPONENTS, len(scaled) // 3 + 1, scaled.shape[1]), scale=False)
    with warnings.catch_warnings(action="ignore"):  # that fewer components explain everything
        rotations = pls.fit(scaled, target).x_rotations_
    return replace(scaling, projection=rotations / np.sqrt((scaled @ rotations).std(0) + 1e-9))


VIEWS: dict[str, View] = {"snv": _latent, "d2-snv": _relevant, "d1-local": _relevant}


def fit_blend(samples: Samples, rng: np.random.Generator) -> Ensemble:
    samples = samples.take(rng.permutation(len(samples.values))[:MOST_ANCHORS])
    tuning = samples.take(np.arange(min(len(samples.values), MOST_TUNED_ROWS)))
    splits, reference = tuning.splits(rng), samples.spectra.mean(axis=0)
    logs = (False, True) if samples.values.min() > 0 else (False,)
    scales = [Scale.of(samples.values, log) for log in logs]
    members, errors = [], []
    for pipeline, view in VIEWS.items():
        preprocessed = preprocess(samples.bands, samples.spectra, pipeline, reference)
        for scale in scales:
            tuned = _tune(view, preprocessed, tuning.values, scale, splits)
            members.append(_fit(pipeline, preprocessed, samples.values, tuned))
            errors.append(tuned.error + 1e-30)
    trust = [LOG_TRUST if member.scale.log else 1 for member in members]
    weights = trust * (min(errors) / np.array(errors)) ** SHARPNESS
    combine = Linear(weights / weights.sum(), 0.0)
    return Ensemble(reference, tuple(members), combine, scales[0])


def _fit(pipeline: str, preprocessed: Floats, values: Floats, tuned: Tuned) -> Member:
    target, scale = tuned.scale.forward(values), tuned.scale
    scaling = _unit(VIEWS[pipeline], preprocessed, target)
    anchors = scaling(preprocessed)
    gram = _gram(tuned.length, anchors, anchors) + tuned.ridge * np.eye(len(target))
    output = Linear(tuned.length**2 * np.linalg.solve(gram, target), 0.0)
    if scale.log:  # a fit to logarithms finds the median, which lies under the mean
        scale = replace(scale, centre=scale.centre - float(np.log1p(tuned.bias / values.mean())))
    return Member(pipeline, scaling, Kernel("matern", tuned.length**-2, anchors, output), scale)


def _tune(view: View, preprocessed: Floats, values: Floats, scale: Scale, splits: Splits) -> Tuned:
    """The length and ridge that do best on held-out samples."""
    answers = np.tile(values.mean(), (len(values), len(LENGTHS), len(RIDGES)))
    for taught, held in splits:
        target = scale.forward(values[taught])
        centre = target.mean()
        scaling = _unit(view, preprocessed[taught], target - centre)
        anchors, asked = scaling(preprocessed[taught]), scaling(preprocessed[held])
        for place, length in enumerate(LENGTHS):
            strengths, axes = np.linalg.eigh(_gram(length, anchors, anchors))
            duals = axes @ (((target - centre) @ axes)[:, None] / (strengths[:, None] + RIDGES))
            answers[held, place] = scale.back(_gram(length, asked, anchors) @ duals + centre)
    answers = answers.reshape(len(values), -1)
    errors = ((answers - values[:, None]) ** 2).mean(axis=0)
    length, ridge = list(product(LENGTHS, RIDGES))[errors.argmin()]
    return Tuned(
        scale, length, ridge, errors.min(), answers[:, errors.argmin()].mean() - values.mean()
    )


def _unit(view: View, preprocessed: Floats, target: Floats) -> Scaling:
    scaling = view(preprocessed, target)
    radius = np.sqrt((scaling(preprocessed) ** 2).sum(axis=1).mean())
    return replace(scaling, gain=scaling.gain / (radius or 1))


def _gram(length: float, features: Floats, anchors: Floats) -> Floats:
    """Scaled so that a ridge means the same at every length."""
    return length**2 * similarity("matern", length**-2, features, anchors)
