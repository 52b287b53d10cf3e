"""What a report says of held-out estimates, beyond their error."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, f1_score

from beltline.models.properties.blend import fit_blend
from beltline.models.properties.curves import Ensemble, Member
from beltline.models.properties.features import preprocess
from beltline.models.properties.intervals import HeldOut
from beltline.models.properties.recipes import sensitivity
from beltline.models.properties.samples import Samples
from beltline.models.properties.scores import r2, rmse
from beltline.spectra.arrays import Floats

RESAMPLES = 1000
PERMUTATIONS = 100
OUTLYING_SD = 2
PEERS_SD = 0.5  # of the values; the paper's 15 g/10 min is half of its samples' spread


@dataclass(frozen=True)
class Residuals:
    """Of samples, estimated less measured. Each `_p` is a p-value."""

    bias: float
    bias_p: float
    normality_p: float  # Shapiro-Wilk
    heteroscedasticity: float  # the correlation of the error's size with the estimate
    heteroscedasticity_p: float


@dataclass(frozen=True)
class PermutationTest:
    permutations: int
    p: float


def examine_residuals(samples: Samples, estimated: Floats) -> Residuals:
    errors = samples.by_sample(estimated - samples.values)
    growth = stats.pearsonr(samples.by_sample(estimated), np.abs(errors))
    found = errors.mean(), stats.ttest_1samp(errors, 0)[1], stats.shapiro(errors)[1], *growth
    return Residuals(*map(float, np.nan_to_num(found)))


def bootstrap(held_out: HeldOut, rng: np.random.Generator) -> dict[str, list[float]]:
    """95% intervals of RMSE and R², from redrawing whole samples."""
    rows = [np.flatnonzero(held_out.groups == each) for each in np.unique(held_out.groups)]
    scores = []
    for drawn in rng.integers(len(rows), size=(RESAMPLES, len(rows))):
        taken = np.concatenate([rows[each] for each in drawn])
        pair = held_out.measured[taken], held_out.estimated[taken]
        scores.append((rmse(*pair), r2(*pair)))
    error, explained = np.quantile(scores, [0.025, 0.975], axis=0).T.tolist()
    return {"rmse": error, "r2": explained}


def permutation_test(
    samples: Samples, budget_s: float, rng: np.random.Generator
) -> PermutationTest:
    """Refit the default to values shuffled among samples. It selects only within its folds."""
    deadline, groups = time.monotonic() + budget_s, samples.groups
    means = samples.by_sample(samples.values)

    def error(values: Floats) -> float:
        shuffled, estimated = replace(samples, values=values[groups]), np.empty(len(groups))
        for taught, held in shuffled.splits(rng, folds=3):
            fitted = fit_blend(shuffled.take(taught), rng)
            estimated[held] = fitted(samples.bands, samples.spectra[held])
        return rmse(values, samples.by_sample(estimated))

    real, by_chance = error(means), list[float]()
    while len(by_chance) < PERMUTATIONS and time.monotonic() < deadline:
        by_chance.append(error(rng.permutation(means)))
    as_good = sum(each <= real for each in by_chance)
    return PermutationTest(len(by_chance), (as_good + 1) / (len(by_chance) + 1))


def find_outliers(samples: Samples, estimated: Floats) -> pd.DataFrame:
    """Badly estimated samples, and how their spectra differ from those of like value."""
    shapes = preprocess(samples.bands, samples.spectra, "snv-d1", samples.spectra.mean(axis=0))
    shapes = pd.DataFrame(shapes).groupby(samples.groups).mean().to_numpy()
    measured, estimated = samples.by_sample(samples.values), samples.by_sample(estimated)
    errors, names, rows = estimated - measured, np.unique(samples.names), []
    for each in np.flatnonzero(np.abs(errors - errors.mean()) > OUTLYING_SD * errors.std()):
        peers = np.abs(measured - measured[each]) <= PEERS_SD * measured.std()
        peers[each], apart = False, np.full(1, np.nan)
        if peers.sum() > 2:
            spread = shapes[peers].std(axis=0, ddof=1) + 1e-12
            apart = np.abs(shapes[each] - shapes[peers].mean(axis=0)) / spread
        found = measured[each], estimated[each], peers.sum(), apart.mean(), np.mean(apart > 2)
        rows.append((names[each], *found))
    columns = ["sample", "measured", "estimated", "peers", "mean_z", "bands_over_2"]
    return pd.DataFrame(rows, columns=columns)


def at_thresholds(held_out: HeldOut, thresholds: Sequence[float]) -> pd.DataFrame:
    """How well a cut at each would sort. A threshold with nothing on one side has no scores."""
    rows = []
    for threshold in thresholds:
        truth, answer = held_out.measured >= threshold, held_out.estimated >= threshold
        row = {"threshold": threshold, "share_above": truth.mean()}
        scores = [np.nan] * 3
        if 0 < truth.mean() < 1:
            balanced = balanced_accuracy_score(truth, answer)
            scores = [balanced, np.mean(truth == answer), f1_score(truth, answer, average="macro")]
        rows.append(row | dict(zip(("balanced_accuracy", "accuracy", "f1"), scores, strict=True)))
    return pd.DataFrame(rows)


def band_importance(ensemble: Ensemble, samples: Samples) -> Floats:
    """A share for each selected band: how far the members' answers move when it is swapped."""

    def answers(member: Member, preprocessed: Floats) -> Floats:
        return member.scale.back(member.curve(member.scaling(preprocessed)))

    total = np.zeros(samples.bands.selected.sum())
    for member in ensemble.members:
        seen = preprocess(samples.bands, samples.spectra, member.pipeline, ensemble.reference)
        moves = sensitivity(partial(answers, member), seen)
        total += moves / (moves.sum() or 1)
    return total / len(ensemble.members)
