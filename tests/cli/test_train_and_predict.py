import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from beltline.cli import main
from beltline.models.file import save_model
from tests import belts, raman
from tests.models.plastics import CLASSES, NM, model, table


@pytest.fixture(autouse=True)
def known_csv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values, labels = table(each=2)
    extra = {"Material": labels, "sample": range(6), "code": [1, 1, 2, 2, 5, 5]}
    pd.DataFrame(values, columns=NM).assign(**extra).to_csv("known.csv", index=False)


def beltline(line):
    return CliRunner().invoke(main, line.split())


@pytest.mark.parametrize(("target", "classes"), [("material", CLASSES), ("code", ("1", "2", "5"))])
def test_a_table_trains_a_model_that_answers_each_row_in_order(target, classes):
    trained = beltline(f"train known.csv --target {target} --group sample --out model --json")
    assert json.loads(trained.stdout)["classes"] == list(classes)
    pd.DataFrame(table(["PP", "PA"], 1)[0], columns=NM).to_csv("asked.csv", index=False)
    assert beltline("predict model asked.csv known.csv --out out.csv").exit_code == 0
    materials = pd.read_csv("out.csv", dtype=str)["material"].tolist()
    assert materials == [classes[2], "unknown", *sorted(classes * 2)]


def test_raman_files_in_nanometres_are_read_with_their_laser(tmp_path):
    nm = 1e7 / (1e7 / 785 - raman.AXIS)
    for seed, name in enumerate(["PP", "PS"] * 3):
        (tmp_path / "files" / name).mkdir(parents=True, exist_ok=True)
        table = np.c_[nm, raman.spectrum(name, seed)]
        np.savetxt(f"files/{name}/{seed}.txt", table, header="Wavelength(nm) Counts", comments="")
    assert "laser-nm" in beltline("train files --sensor raman --out model").stderr
    assert (
        "for raman, 600 bands from 600" in beltline("train files --laser-nm 785 --out model").stdout
    )
    assert "laser-nm" in beltline("predict model files --out out.csv").stderr
    assert beltline("predict model files --laser-nm 785 --out out.csv").exit_code == 0
    assert pd.read_csv("out.csv").best_guess.tolist() == ["PP"] * 3 + ["PS"] * 3
    assert beltline("compare files --laser-nm 785 --budget 0 --out compared").exit_code == 0


def test_captures_are_named_on_the_command_line(tmp_path):
    for name, material in {"a": belts.PP, "b": belts.PET, "c": belts.PP}.items():
        belts.write_capture(tmp_path / name, belts.record(belts.scatter(48, 0, [material])))
    assert "PP   16 of 16 named" in beltline("train PP=a PET=b pp=c --out model").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train known.csv --out new", "--target COLUMN"),
        ("train known.csv --target polymer --out new", "no column 'polymer'"),
        ("train known.csv --target material --method best --out new", "one of: folded"),
        ("train known.csv --target material --out known.csv", "is not a model"),
        ("train missing.csv --target material --out new", "missing.csv does not exist"),
        ("predict model known.csv --laser-nm 785 --out new", "is for Raman spectra"),
        ("predict known.csv model --out new", "not a Beltline model"),
        ("predict model known.csv --out known.csv", "one of the inputs"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, line, message):
    save_model(model(), "model")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = beltline(line)
    assert result.exit_code == 2
    assert message in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
