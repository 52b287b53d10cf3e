"""`beltline compare` for a numeric target: the paper's search beside the default."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from beltline.formats.page import write_page
from beltline.formats.sheets import write_csv
from beltline.models.properties import diagnostics, figures
from beltline.models.properties.file import save_property_model
from beltline.models.properties.model import PropertyModel
from beltline.models.properties.samples import Samples
from beltline.models.properties.scores import score
from beltline.models.properties.search import STAGES, Search, combinations, winner
from beltline.models.properties.training import pooled, train_property, with_trainable_finishes
from beltline.models.validation.evaluation import FOLDS
from beltline.schemas.melt_flow import USUAL_THRESHOLDS

PERMUTATION_SHARE = 0.15  # of the budget
SEARCH_SHARE = 0.9  # of what is then left: the rest is for the winners' fits, and the report
LISTED_BANDS = 10


def compare_properties(
    samples: Samples,
    out: Path,
    budget_s: float = 300,
    thresholds: Sequence[float] = (),
    seed: int = 0,
) -> dict[str, Any]:
    """Write the report, its tables and the best model. The summary suits JSON."""
    deadline, rng = time.monotonic() + budget_s, np.random.default_rng(seed)
    out.mkdir(parents=True, exist_ok=True)
    samples = with_trainable_finishes(samples)
    finishes = np.unique(samples.finishes).tolist()
    train = partial(train_property, seed=seed, folds=FOLDS)  # so all get the same splits
    models = {"default": train(samples)}
    if len(finishes) > 1:
        models["default, one model for all"] = train(pooled(samples))
    chance = diagnostics.permutation_test(samples, PERMUTATION_SHARE * budget_s, rng)
    search = Search(SEARCH_SHARE * (deadline - time.monotonic()) / (FOLDS + 1) / len(finishes))
    models["search"] = train(samples, search, "search")
    last_runs = dict(zip(finishes, search.runs[-len(finishes) :], strict=True))
    winners = {finish: str(winner(trials)) for finish, trials in last_runs.items()}
    trials = pd.DataFrame(
        {"finish": finish, **vars(trial), "candidate": str(trial.candidate)}
        for finish, run in last_runs.items()
        for trial in run
    )

    name = min(models, key=lambda each: score(models[each].held_out).rmse)
    best, estimated = models[name], models[name].held_out.estimated
    importance = _importance(best, samples)
    summary: dict[str, Any] = {
        "target": samples.target,
        "best": name,
        "scores": [row for each in models for row in _scores(each, models[each], samples, rng)],
        "search_winners": winners,
        "residuals": asdict(diagnostics.examine_residuals(samples, estimated)),
        "permutation_test": asdict(chance),
        "outliers": _records(diagnostics.find_outliers(samples, estimated)),
        "thresholds": _records(
            diagnostics.at_thresholds(best.held_out, thresholds or _usual_thresholds(samples))
        ),
        "important_bands": {
            finish: shares.nlargest(LISTED_BANDS).index.tolist()
            for finish, shares in importance.items()
        },
    }
    save_property_model(best, out / "best.model")
    write_csv(out / "search.csv", trials)
    rows = {"sample": samples.names, "finish": samples.finishes, "measured": samples.values}
    answers = {each: model.held_out.estimated for each, model in models.items()}
    write_csv(out / "predictions.csv", pd.DataFrame(rows | answers))
    write_page(
        out / "report.html",
        "models/properties/templates/comparison.html",
        **summary,
        samples=samples,
        trials=trials.sort_values("rmse").to_dict("records"),
        stages=STAGES,
        combinations=len(combinations(samples)) * len(finishes),
        agreement=figures.agreement(samples, estimated),
        bands=figures.bands(samples, importance),
    )
    return summary | {"text": _text(summary)}


def _scores(
    name: str, model: PropertyModel, samples: Samples, rng: np.random.Generator
) -> list[dict[str, Any]]:
    """For all samples, and for those of each finish."""
    finishes = np.unique(samples.finishes).tolist()
    parts = {"all": np.ones(len(samples.values), bool)}
    parts |= {finish: samples.finishes == finish for finish in finishes if len(finishes) > 1}
    return [
        {"model": name, "of": part, **asdict(score(model.held_out.take(rows)))}
        | {"interval_95": diagnostics.bootstrap(model.held_out.take(rows), rng)}
        for part, rows in parts.items()
    ]


def _importance(model: PropertyModel, samples: Samples) -> dict[str, "pd.Series[float]"]:
    axis = samples.bands.axis[samples.bands.selected]
    shares = {}
    for finish, ensemble in zip(model.finishes, model.estimator.ensembles, strict=True):
        own = samples.take(samples.finishes == finish) if finish else samples
        shares[finish] = pd.Series(diagnostics.band_importance(ensemble, own), axis)
    return shares


def _usual_thresholds(samples: Samples) -> list[float]:
    """The paper's, if any divides the samples. Else they are of some other property: quartiles."""
    if any(samples.values.min() < each <= samples.values.max() for each in USUAL_THRESHOLDS):
        return list(USUAL_THRESHOLDS)
    return [float(f"{each:.4g}") for each in np.quantile(samples.values, [0.25, 0.5, 0.75])]


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _text(summary: dict[str, Any]) -> str:
    return "\n".join(
        f"{row['model']}: RMSE {row['rmse']:.3g}, R² {row['r2']:.2f}, "
        f"90% intervals cover {row['coverage']:.0%}"
        + (" (saved as best.model)" if row["model"] == summary["best"] else "")
        for row in summary["scores"]
        if row["of"] == "all"
    )
