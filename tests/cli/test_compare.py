import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

from beltline.cli import main
from tests import belts
from tests.models.plastics import NM, table


@pytest.fixture(autouse=True)
def known_csv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("beltline.models.papers.search.CANDIDATES", 2)
    monkeypatch.setattr("beltline.models.validation.speed.SIDES_PX", (4,))
    values, labels = table(each=10)
    extra = {"material": [f"<b>{name}" for name in labels], "sample": np.arange(30) // 2}
    pd.DataFrame(values, columns=NM).assign(**extra).to_csv("known.csv", index=False)


def compare(line):
    return CliRunner().invoke(main, f"compare {line} --out out".split())


def test_methods_share_their_folds_and_each_object_is_tested_once(tmp_path):
    line = "known.csv --target material --group sample --method SAM --method knn --json"
    summary = json.loads(compare(f"{line} --camera-rate 1000").stdout)
    assert (summary["folds"], summary["tested"]) == (5, 30)
    scores = pd.read_csv("out/scores.csv", index_col="method")
    assert scores.macro_f1.to_dict() == {"sam": 1, "knn": 1}
    assert scores.cameras_per_core.tolist() == pytest.approx(scores.spectra_per_s / 1000, abs=0.01)
    assert "<b>" not in (tmp_path / "out" / "report.html").read_text()


def test_readings_of_one_object_do_not_vouch_for_each_other():
    rng = np.random.default_rng(0)
    objects = pd.DataFrame(rng.random((60, 100)), columns=NM).assign(material=[*"ab"] * 30)
    pd.concat([objects] * 3).to_csv("noise.csv", index_label="sample")
    result = compare("noise.csv --target material --group sample --method knn --json")
    assert json.loads(result.stdout)["methods"][0]["accuracy"] < 0.75


def test_without_pytorch_or_time_the_rest_are_compared_on_one_fold(monkeypatch, tmp_path):
    monkeypatch.setattr("beltline.models.methods.find_spec", lambda name: None)
    summary = json.loads(compare("known.csv --target material --budget 0 --json").stdout)
    assert (summary["folds"], len(summary["methods"]), len(summary["left_out"])) == (1, 7, 7)
    page = (tmp_path / "out" / "report.html").read_text()
    assert "beltline[networks]" in page
    assert "only 1 of the 5 folds" in page


def test_a_capture_is_also_scored_by_pixel_and_mapped(tmp_path, browser_page):
    picture = belts.scatter(72)
    belts.write_capture(tmp_path / "belt", belts.record(picture))
    Image.fromarray(picture.astype(np.uint8)).save("labels.png")
    result = compare("belt --labels labels.png --method lda --budget 0 --json")
    assert json.loads(result.stdout)["methods"][0]["pixel_accuracy"] > 0.99
    browser_page.goto((tmp_path / "out" / "report.html").as_uri())
    assert browser_page.locator("img").evaluate("picture => picture.naturalWidth") > 500
    assert browser_page.locator(".matrices h3").all_inner_texts() == ["lda"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--target material --method best", "one of: folded, sam"),
        ("--target material --group material", "No object can be held out"),
        ("--target material --threshold 6", "for a numeric target"),
    ],
)
def test_bad_input_is_refused_with_its_cause(line, message):
    result = compare(f"known.csv {line}")
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
