import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy import ndimage

from beltline.cli import main
from beltline.models.file import save_model
from beltline.models.properties.file import load_property_model
from tests import belts, resins

RATES = resins.rates(24).round(1)
CLEAR = np.arange(24) % 2 == 1
SPECTRA = resins.spectra(RATES, CLEAR)
LABORATORY = pd.DataFrame(
    {"sample": range(1, 25), "value": RATES, "colour": np.where(CLEAR, "clear", "white")}
)
PICTURE = belts.scatter(144, 0, [belts.PP])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    LABORATORY.to_csv("lab.csv", index=False)
    LABORATORY.join(pd.DataFrame(SPECTRA, columns=resins.NM)).to_csv("known.csv", index=False)
    belts.write_capture(tmp_path / "belt", resins.record(PICTURE, SPECTRA))
    Image.fromarray(ndimage.label(PICTURE)[0].astype(np.uint8)).save("samples.png")


def beltline(line):
    return CliRunner().invoke(main, line.split())


def trained(line):
    result = beltline(f"train {line} --out model --json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_a_numeric_target_gives_values_with_intervals():
    assert trained("known.csv --target value --group sample")["finishes"] == ["clear", "white"]
    asked = np.vstack(
        [resins.spectra([8, 25], [False, True], 0, 5), belts.SPECTRA["PET"], np.ones(40)]
    )
    pd.DataFrame(asked, columns=resins.NM).to_csv("asked.csv", index=False)
    assert "2 are outside" in beltline("predict model asked.csv --out out.csv").stdout
    found = pd.read_csv("out.csv")
    assert found.low[0] < 8 < found.high[0] < 25 < found.high[1]
    assert found.value[:3].between(found.low[:3], found.high[:3]).all()
    assert found.finish[:2].tolist() == ["white", "clear"]
    assert found.in_domain.tolist() == [True, True, False, False]
    assert found.loc[3, ["value", "low", "high"]].isna().all()
    assert json.loads(beltline("inspect model --json").stdout)["target"] == "value"


def test_a_sheet_as_a_laboratory_saves_it_gives_the_same_model(tmp_path):
    line = "belt --labels samples.png --method pls --log-target --representation clustered --sheet"
    clean = trained(f"{line} lab.csv")
    assert clean["validation"]["r2"] > 0.3
    rows = [
        f"{n};{rate:.1f};{colour.title()} ".replace(".", ",")
        for n, rate, colour in LABORATORY.values
    ]
    text = "\r\n".join(["Melt flow, 230 °C", "", "Sample;Value;Finish", *rows[::-1], ";;", rows[0]])
    (tmp_path / "saved.csv").write_text(text, encoding="cp1252")
    assert trained(f"{line} saved.csv")["digest"] == clean["digest"]


def test_each_capture_is_the_sample_that_it_is_named_after(tmp_path):
    picture = belts.scatter(24, 0, [belts.PP])
    for number, rate in enumerate(RATES[:10], 1):
        spectra = resins.spectra([rate] * 4, seed=number)
        belts.write_capture(tmp_path / str(number), resins.record(picture, spectra, number))
    LABORATORY[["sample", "value"]].rename(columns={"value": "MFR"}).to_csv("lab.csv", index=False)
    (tmp_path / "10").rename("last")
    found = trained("1 2 3 4 5 6 7 8 9 10=last --sheet lab.csv")
    assert (found["target"], found["validation"]["spectra"]) == ("MFR", 40)
    assert set(load_property_model("model").held_out.measured) == set(RATES[:10])


def test_analyse_exports_a_table_that_trains_a_model_that_it_then_grades_with():
    save_model(belts.model(), "classes")
    assert beltline("analyse belt --model classes --out first --spectra").exit_code == 0
    objects, table = pd.read_csv("first/objects.csv"), pd.read_csv("first/spectra.csv")
    assert "grade" not in objects
    place = ndimage.label(PICTURE)[0][objects.row.astype(int), objects.column.astype(int)] - 1
    table.assign(mfr=RATES[place], finish=LABORATORY.colour.values[place]).to_csv(
        "t.csv", index=False
    )
    trained("t.csv --target mfr --group sample")
    assert beltline("analyse belt --model classes --out second --melt-flow model").exit_code == 0
    assert pd.read_csv("second/objects.csv").melt_flow.corr(pd.Series(RATES[place])) > 0.9


def test_a_few_whole_numbers_can_be_said_to_be_numeric():
    pd.read_csv("known.csv").assign(value=np.where(RATES > 15, 25, 4)).to_csv("t.csv", index=False)
    assert trained("t.csv --target value --numeric --method pls")["kind"] == "property"


def test_a_method_is_named_in_any_letter_case():
    line = "known.csv --target value --method"
    assert trained(f"{line} PLS")["digest"] == trained(f"{line} pls")["digest"]


def test_a_folder_of_classes_trains_a_classifier_for_its_sensor(tmp_path):
    for number, name in enumerate(["PP", "PET"] * 3):
        (tmp_path / "spectra" / name).mkdir(parents=True, exist_ok=True)
        values = belts.SPECTRA[name] + np.random.default_rng(number).normal(0, 0.002, 40)
        np.savetxt(tmp_path / "spectra" / name / f"{number}.txt", np.c_[resins.NM, values])
    found = trained("spectra")
    assert (found["sensor"], found["classes"]) == ("nir", ["PET", "PP"])
    assert "3 PP" in beltline("predict model spectra --out out.csv").stdout


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (LABORATORY[1:], "holds the sample '1', which lab.csv lacks"),
        (LABORATORY.astype(str).replace(str(RATES[2]), "<2"), "row 4, column value"),
        (LABORATORY.rename(columns={"value": "mfr"}).assign(density=1), "with --target"),
        (pd.concat([LABORATORY, LABORATORY[:1].assign(colour="clear")]), "'white' in an earlier"),
    ],
)
def test_a_mistake_in_the_sheet_is_named(tmp_path, sheet, message):
    sheet.to_csv("lab.csv", index=False)
    result = beltline("train belt --labels samples.png --sheet lab.csv --out model")
    assert (result.exit_code, (tmp_path / "model").exists()) == (2, False)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train known.csv --target colour --pca --out model", "--pca is for a numeric target"),
        ("train known.csv --target value --finish tint --out model", "no column 'tint'"),
        ("train known.csv --target value --method folded --out model", "one of: blend, pls"),
    ],
)
def test_an_option_that_does_not_fit_is_named(line, message):
    result = beltline(line)
    assert result.exit_code == 2
    assert message in result.stderr
