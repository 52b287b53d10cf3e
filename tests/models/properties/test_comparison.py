import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from beltline.models.properties import diagnostics, search
from beltline.models.properties.comparison import compare_properties
from beltline.models.properties.file import load_property_model
from beltline.models.properties.intervals import HeldOut
from beltline.models.properties.regressors import REGRESSORS
from beltline.models.properties.scores import score
from beltline.models.properties.training import train_property
from tests import resins

ENDLESS_S = 1e6


@pytest.fixture
def two_regressors(monkeypatch):
    """A search that is small enough to run to its end."""
    monkeypatch.setattr(search, "REGRESSORS", {n: REGRESSORS[n] for n in ("pls", "svr-rbf")})
    monkeypatch.setattr(search, "PAPER_PIPELINES", ["snv"])
    monkeypatch.setattr(search, "TUNING_DRAWS", 1)
    monkeypatch.setattr(search, "COMBINERS", ["median-ensemble"])
    monkeypatch.setattr(search, "TOP_BANDS", [5])
    monkeypatch.setattr(search, "FINALISTS", 2)
    monkeypatch.setattr(search, "TUNED", 2)
    monkeypatch.setattr(search, "REGULARISED", 1)


def test_captures_are_screened_in_all_of_the_papers_combinations():
    pytest.importorskip("xgboost")
    samples = replace(resins.samples(), clustered=np.zeros((60, 15, 40)))
    assert len(set(map(str, search.combinations(samples)))) == 624


def test_with_time_every_stage_runs_and_the_last_one_chooses(two_regressors):
    searching = search.Search(ENDLESS_S)
    searching(resins.samples(20), np.random.default_rng(0))
    [trials] = searching.runs
    assert list(dict.fromkeys(trial.stage for trial in trials)) == list(search.STAGES)
    assert search.winner(trials) == min(trials[-2:], key=lambda trial: trial.rmse).candidate


def test_with_no_time_there_is_still_a_model():
    searching, samples = search.Search(0), resins.samples(20)
    ensemble = searching(samples, np.random.default_rng(0))
    assert len(searching.runs[0]) == 1
    assert np.isfinite(ensemble(samples.bands, samples.spectra)).all()


def test_nesting_takes_away_what_selection_finds_in_noise(two_regressors):
    noise = replace(resins.samples(20), values=np.random.default_rng(3).uniform(1, 50, 20))
    searching = search.Search(ENDLESS_S)
    nested = score(train_property(noise, searching, folds=5).held_out)
    assert nested.r2 < 0.05
    assert nested.rmse > min(trial.rmse for trial in searching.runs[-1])


def test_the_permutation_test_tells_a_real_relation_from_none(monkeypatch):
    monkeypatch.setattr(diagnostics, "PERMUTATIONS", 9)
    samples, rng = resins.samples(20), np.random.default_rng(0)
    assert diagnostics.permutation_test(samples, ENDLESS_S, rng).p == 0.1
    unrelated = replace(samples, values=resins.rates(20, seed=7))
    assert diagnostics.permutation_test(unrelated, ENDLESS_S, rng).p > 0.1


def test_residuals_and_outliers_show_what_was_put_in():
    samples, rng = resins.samples(200), np.random.default_rng(0)
    growing = diagnostics.examine_residuals(samples, samples.values * rng.normal(1.1, 0.2, 200))
    assert growing.bias > 0
    assert growing.heteroscedasticity > 0.4
    assert max(growing.bias_p, growing.normality_p, growing.heteroscedasticity_p) < 0.01
    estimated = samples.values + rng.uniform(-1, 1, 200) + 40 * (samples.names == "7")
    assert diagnostics.find_outliers(samples, estimated)["sample"].tolist() == ["7"]


def test_balanced_accuracy_is_not_flattered_by_a_rare_side():
    measured, zeros = np.array([1.0, *[20] * 9]), np.zeros(10)
    table = diagnostics.at_thresholds(HeldOut(measured, zeros + 20, *[zeros] * 4), [6, 60])
    assert table.iloc[0][["accuracy", "balanced_accuracy"]].tolist() == [0.9, 0.5]
    assert np.isnan(table.balanced_accuracy[1])


def test_a_comparison_leaves_a_report_its_tables_and_the_best_model(tmp_path, browser_page):
    samples = replace(resins.samples(30, finishes=True), target="<b>$rate^$")
    summary = json.loads(json.dumps(compare_properties(samples, tmp_path, 0), allow_nan=False))
    overall = {row["model"]: row["rmse"] for row in summary["scores"] if row["of"] == "all"}
    assert score(load_property_model(tmp_path / "best.model").held_out).rmse == min(
        overall.values()
    )
    assert [row["threshold"] for row in summary["thresholds"]] == [6, 12, 32, 60]
    assert list(summary["important_bands"]) == list(summary["search_winners"]) == ["clear", "white"]
    assert list(pd.read_csv(tmp_path / "predictions.csv"))[3:] == list(overall)
    browser_page.goto((tmp_path / "report.html").as_uri())
    assert browser_page.inner_text("h1") == "Models of <b>$rate^$"
    assert browser_page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 2
