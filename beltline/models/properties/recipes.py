"""The melt flow paper's models: one regressor with its preprocessing, or an ensemble of them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from beltline.errors import InputError
from beltline.models.properties.curves import Curve, Ensemble, Median, Member, Scale
from beltline.models.properties.exporting import export
from beltline.models.properties.features import Scaling, preprocess, standardising
from beltline.models.properties.regressors import REGRESSORS, Regressor, Settings
from beltline.models.properties.samples import Samples
from beltline.spectra.arrays import Floats

PCA_COMPONENTS = 20
PROBED_ROWS = 32
STACKERS = {
    "stacked-ridge": Regressor("sklearn.linear_model.Ridge", {}, {}),
    "stacked-lightgbm": replace(
        REGRESSORS["lightgbm"],
        base=REGRESSORS["lightgbm"].base | {"max_depth": 2, "min_child_samples": 3},
    ),
}
COMBINERS = ("median-ensemble", *STACKERS)


@dataclass(frozen=True)
class Recipe:
    regressor: str
    preprocessing: str = "snv-d2"
    representation: str = "median"  # or "clustered", which only captures have
    pca: bool = False
    log_target: bool = False
    top_bands: int | None = None
    settings: Settings = field(default_factory=dict)

    def __str__(self) -> str:
        flags = {
            "clustered": self.representation == "clustered",
            "PCA": self.pca,
            "log target": self.log_target,
            f"top {self.top_bands} bands": self.top_bands,
        }
        changes = [f"{key}={value}" for key, value in self.settings.items()]
        return ", ".join([self.regressor, self.preprocessing, *filter(flags.get, flags), *changes])

    def __call__(self, samples: Samples, rng: np.random.Generator) -> Ensemble:
        return Committee((self,))(samples, rng)


@dataclass(frozen=True)
class Committee:
    recipes: tuple[Recipe, ...]
    combiner: str = "median-ensemble"

    def __str__(self) -> str:
        return f"{self.combiner} of " + "; ".join(f"({recipe})" for recipe in self.recipes)

    def __call__(self, samples: Samples, rng: np.random.Generator) -> Ensemble:
        reference, scale = samples.spectra.mean(axis=0), Scale.of(samples.values, log=False)
        members = tuple(_fit_member(recipe, samples, reference, rng) for recipe in self.recipes)
        if self.combiner not in STACKERS:
            return Ensemble(reference, members, Median(), scale)
        opinions = np.zeros((len(samples.values), len(members)))
        for taught, held in samples.splits(rng):
            trial = replace(Committee(self.recipes)(samples.take(taught), rng), scale=scale)
            opinions[held] = trial.opinions(samples.bands, samples.spectra[held])
        stacker, _ = _fit(STACKERS[self.combiner], {}, opinions, scale.forward(samples.values), rng)
        return Ensemble(reference, members, stacker, scale)


def sensitivity(curve: Callable[[Floats], Floats], features: Floats) -> Floats:
    """For each feature, how far the curve moves when it is swapped between rows."""
    rows = features[:: len(features) // PROBED_ROWS + 1]
    before, moves = curve(rows), np.zeros(rows.shape[1])
    for column in range(rows.shape[1]):
        swapped = rows.copy()
        swapped[:, column] = np.roll(rows[:, column], len(rows) // 2)
        moves[column] = np.abs(curve(swapped) - before).mean()
    return moves


def _fit_member(
    recipe: Recipe, samples: Samples, reference: Floats, rng: np.random.Generator
) -> Member:
    spectra, values = _represent(samples, recipe.representation)
    if recipe.log_target and values.min() <= 0:
        raise InputError(f"A log target needs values over 0, but one is {values.min():g}.")
    scale, regressor = Scale.of(values, recipe.log_target), REGRESSORS[recipe.regressor]
    target = scale.forward(values)
    preprocessed = preprocess(samples.bands, spectra, recipe.preprocessing, reference)
    scaling = standardising(preprocessed)
    if recipe.top_bands:
        curve, fitted = _fit(regressor, recipe.settings, scaling(preprocessed), target, rng)
        importance = getattr(fitted, "feature_importances_", None)
        if importance is None:
            importance = sensitivity(curve, scaling(preprocessed))
        scaling = standardising(preprocessed, np.sort(np.argsort(importance)[-recipe.top_bands :]))
    if recipe.pca:
        scaling = _principal(scaling, preprocessed)
    curve, _ = _fit(regressor, recipe.settings, scaling(preprocessed), target, rng)
    return Member(recipe.preprocessing, scaling, curve, scale)


def _represent(samples: Samples, representation: str) -> tuple[Floats, Floats]:
    if representation == "median":
        return samples.spectra, samples.values
    if samples.clustered is None:
        raise InputError("Clustered spectra are made from pixels. Train on captures with --sheet.")
    return np.vstack(list(samples.clustered)), np.repeat(samples.values, samples.clustered.shape[1])


def _principal(scaling: Scaling, preprocessed: Floats) -> Scaling:
    centred = preprocessed[:, scaling.columns] - scaling.centre
    components = np.linalg.svd(centred, full_matrices=False)[2][:PCA_COMPONENTS].T
    gain = np.full(len(scaling.columns), 1 / (np.std(centred @ components) or 1))
    return replace(scaling, gain=gain, projection=components)


def _fit(
    regressor: Regressor,
    settings: Settings,
    features: Floats,
    target: Floats,
    rng: np.random.Generator,
) -> tuple[Curve, Any]:
    features = features.astype(np.float32).astype(float)  # as trees will see them
    estimator = regressor.build(settings, int(rng.integers(2**31)))
    if components := getattr(estimator, "n_components", None):
        estimator.set_params(n_components=min(components, len(target) - 1, features.shape[1]))
    with warnings.catch_warnings(action="ignore"):  # an unfinished fit shows in its score
        return export(estimator.fit(features, target), features), estimator
