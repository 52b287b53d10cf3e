"""The melt flow paper's search for a model, within a budget of time."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from itertools import product

import numpy as np

from beltline.models.properties.curves import Ensemble
from beltline.models.properties.features import PAPER_PIPELINES
from beltline.models.properties.recipes import COMBINERS, Committee, Recipe
from beltline.models.properties.regressors import REGRESSORS, STRENGTHS
from beltline.models.properties.samples import Samples, Splits
from beltline.models.properties.scores import rmse

# The share of the budget by which each stage ends. What one leaves over goes to the next.
STAGES = {
    "screening": 0.45,
    "tuning": 0.57,
    "band selection": 0.72,
    "regularisation": 0.80,
    "ensembles": 0.88,
    "leave one sample out": 1.0,
}
TUNED, TUNING_DRAWS, REGULARISED, FINALISTS = 20, 8, 10, 10
TOP_BANDS = (30, 10, 100, 20, 50, 75, 150)  # far apart first, in case time runs out
COMMITTEE_SIZE = 3

Candidate = Recipe | Committee


@dataclass(frozen=True)
class Trial:
    stage: str
    candidate: Candidate
    rmse: float
    seconds: float


@dataclass
class Search:
    """A way to fit: it searches the samples that it is given, and keeps each run's trials."""

    budget_s: float
    runs: list[list[Trial]] = field(default_factory=list)

    def __call__(self, samples: Samples, rng: np.random.Generator) -> Ensemble:
        self.runs.append(_Run(samples, rng, self.budget_s).search())
        return winner(self.runs[-1])(samples, rng)


def winner(trials: list[Trial]) -> Candidate:
    """Finalists run in order of rank, so the leader is among any that there was time for."""
    finals = [trial for trial in trials if trial.stage == "leave one sample out"]
    return min(finals or trials, key=_rmse).candidate


def combinations(samples: Samples) -> list[Recipe]:
    """All 624, for captures of a positive property with XGBoost installed."""
    names = [name for name in REGRESSORS if name != "xgboost" or find_spec(name)]
    representations = ["median"] + ["clustered"] * (samples.clustered is not None)
    logs = [False] + [True] * bool(samples.values.min() > 0)
    every = product(names, PAPER_PIPELINES, representations, (False, True), logs)
    return [Recipe(*choices) for choices in every]


class _Run:
    def __init__(self, samples: Samples, rng: np.random.Generator, budget_s: float) -> None:
        self.samples, self.rng, self.budget_s = samples, rng, budget_s
        self.started, self.folds = time.monotonic(), samples.splits(rng)
        self.trials: list[Trial] = []

    def search(self) -> list[Trial]:
        self._try("screening", self._screened())
        self._try("tuning", self._tuned(self._leaders(TUNED)))
        bands = self.samples.bands.selected.sum()
        pairs = product(self._leaders(TUNED), (count for count in TOP_BANDS if count < bands))
        self._try("band selection", (replace(recipe, top_bands=count) for recipe, count in pairs))
        self._try("regularisation", _regularised(self._leaders(REGULARISED)))
        best_of_kind: dict[str, Recipe] = {}
        for recipe in self._leaders(len(self.trials)):
            best_of_kind.setdefault(recipe.regressor, recipe)
        if len(committee := tuple(best_of_kind.values())[:COMMITTEE_SIZE]) > 1:
            self._try("ensembles", (Committee(committee, combiner) for combiner in COMBINERS))
        groups = self.samples.groups
        each_alone: Splits = [
            (np.flatnonzero(groups != each), np.flatnonzero(groups == each))
            for each in range(self.samples.count)
        ]
        finalists = [trial.candidate for trial in sorted(self.trials, key=_rmse)[:FINALISTS]]
        self._try("leave one sample out", finalists, each_alone)
        return self.trials

    def _screened(self) -> Iterator[Recipe]:
        """Regressors get equal time. What the paper found weak, PCA and clusters, comes last."""
        everything = combinations(self.samples)
        shuffled = [everything[place] for place in self.rng.permutation(len(everything))]
        waiting = sorted(shuffled, key=lambda each: (each.pca, each.representation != "median"))
        spent_s = dict.fromkeys(REGRESSORS, 0.0)
        while waiting:
            recipe = min(waiting, key=lambda each: spent_s[each.regressor])
            waiting.remove(recipe)
            yield recipe
            spent_s[recipe.regressor] += self.trials[-1].seconds

    def _tuned(self, leaders: list[Recipe]) -> Iterator[Recipe]:
        tried = list(leaders)
        for recipe in leaders * TUNING_DRAWS:
            tunable = REGRESSORS[recipe.regressor].tunable.items()
            drawn = {key: each[self.rng.integers(len(each))] for key, each in tunable}
            if (changed := replace(recipe, settings=drawn)) not in tried:
                tried.append(changed)
                yield changed

    def _leaders(self, count: int) -> list[Recipe]:
        """The best variant of each screened combination, best first."""
        best: dict[str, Recipe] = {}
        for trial in sorted(self.trials, key=_rmse):
            if isinstance(recipe := trial.candidate, Recipe):
                best.setdefault(str(replace(recipe, top_bands=None, settings={})), recipe)
        return list(best.values())[:count]

    def _try(
        self, stage: str, candidates: Iterable[Candidate], splits: Splits | None = None
    ) -> None:
        samples, deadline = self.samples, self.started + STAGES[stage] * self.budget_s
        for candidate in candidates:
            started, estimated = time.monotonic(), np.empty(len(samples.values))
            for taught, held in splits or self.folds:
                if self.trials and time.monotonic() > deadline:
                    return
                fitted = candidate(samples.take(taught), self.rng)
                estimated[held] = fitted(samples.bands, samples.spectra[held])
            error = rmse(samples.values, estimated)
            self.trials.append(Trial(stage, candidate, error, time.monotonic() - started))


def _regularised(leaders: list[Recipe]) -> Iterator[Recipe]:
    for recipe, strength in product(leaders, STRENGTHS):
        if settings := REGRESSORS[recipe.regressor].regularisation(strength):
            yield replace(recipe, settings=settings)


def _rmse(trial: Trial) -> float:
    return trial.rmse
