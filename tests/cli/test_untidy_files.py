"""Files as users bring them give the clean file's result, through each command that reads them."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from beltline.cli import main
from beltline.formats.labels import read_labels
from beltline.models.file import load_model, save_model
from tests import belts, raman
from tests.formats.conftest import write_cube  # noqa: F401

RAW = belts.record(belts.scatter(48))
RULES = '[[rules]]\nmaterial = "PP"\nminima = [{range_nm = [1100, 1300], least_depth = 0.3}]\n'
READING_CAPTURES = [
    "inspect {}",
    "analyse {} --model model --out out",
    "train PP={} PE=clean --out out",
    "label {} --rules nir --out out",
]


@pytest.fixture(autouse=True)
def clean(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)  # for speed
    belts.write_capture(tmp_path / "clean", RAW)
    save_model(belts.model(), "model")


@pytest.fixture
def untidy(write_cube):  # noqa: F811
    """Descending micrometres, with a bad band, in big-endian BSQ after an offset."""
    axis = {"wavelength": [1.8, *(belts.NM[::-1] / 1000).tolist()], "bbl": [0] + [1] * 40}
    cubes = {"belt": RAW, "darkref_BELT": [belts.DARK] * 3, "WhiteRef_belt": [belts.WHITE]}
    for name, cube in cubes.items():
        stored = np.pad(np.flip(cube, 1), ((0, 0), (1, 0), (0, 0)))
        big_endian = stored.astype(stored.dtype.newbyteorder(">"))
        header = write_cube(f"untidy/{name}", big_endian, "bsq", offset=16, suffix="", **axis)
        header.write_text(
            header.read_text().upper() + "\n; saved by hand\nFWHM =\n", newline="\r\n"
        )
    return "untidy/belt"


def beltline(line, status=0):
    done = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def objects(capture):
    beltline(f"analyse {capture} --model model --out out")
    return pd.read_csv("out/objects.csv")


def test_an_untidy_capture_is_analysed_labelled_and_learnt_as_the_clean_one(untidy):
    Path("rules.toml").write_text(RULES, "utf-16")
    pd.testing.assert_frame_equal(objects(untidy), objects("clean"))
    for name, capture in {"a": "clean", "b": untidy}.items():
        beltline(f"label {capture} --rules rules.toml --by-pixel --out {name}")
        beltline(f"train {capture} --labels out/pixels.hdr --method lda --out {name}.model")
    assert read_labels("a/labels.hdr")[0].any()
    assert Path("a/labels.img").read_bytes() == Path("b/labels.img").read_bytes()
    assert load_model("a.model").validation == load_model("b.model").validation


def test_scaled_reflectance_with_holes_gives_the_same_materials_and_no_nan(write_cube):  # noqa: F811
    scene = np.float32(100 * (RAW - belts.DARK) / (belts.WHITE - belts.DARK))
    scene[12, :, 12], scene[36, 5, 36] = -9999, np.nan
    entries = {"reflectance_scale_factor": 100, "data_ignore_value": -9999}
    write_cube("scaled", scene, "bip", wavelength=belts.NM.tolist(), **entries)
    found = objects("scaled.hdr")
    assert found.material.tolist() == objects("clean").material.tolist()
    assert found.notna().all(axis=None)
    assert found.unusable_px.sum() > 0


@pytest.mark.parametrize("line", READING_CAPTURES)
def test_a_broken_capture_is_refused_with_its_cause(line):
    shutil.copytree("clean", "broken")
    Path("broken/WHITEREF_belt.hdr").unlink()
    assert "Put WHITEREF_belt.hdr" in beltline(line.format("broken"), 2)
    Path("broken/belt.img").write_bytes(bytes(100))
    assert f"100 bytes, but belt.hdr describes {RAW.nbytes}" in beltline(line.format("broken"), 2)


def test_exports_are_named_however_they_were_saved_and_empty_ones_never():
    save_model(raman.model(), "raman.model")
    axis = np.linspace(1850, 550, 900)
    spikes = 500 + 9000 * (np.arange(900) % 200 == 50)
    for name, values in {
        "pp": raman.spectrum("PP", axis=axis),
        "flat": 0 * axis,
        "spikes": spikes,
    }.items():
        rows = "".join(f"{x:.2f};7;{y:.1f}\n" for x, y in zip(axis, values, strict=True))
        text = f"Spalt;50 µm\nRaman Shift;Dark;Processed\n{rows};7;1\n500;7;NA\nEnde"
        Path(f"{name}.csv").write_text(text.replace(".", ","), "latin-1")
    beltline("predict raman.model pp.csv flat.csv spikes.csv --out out.csv")
    assert pd.read_csv("out.csv").material.tolist() == ["PP", "unknown", "unknown"]
    Path("peaks.csv").write_text("600,1\n809,9\n841,8\n1800,1\n")
    assert "do not cover" in beltline("predict raman.model peaks.csv --out out.csv", 2)


@pytest.mark.parametrize(
    "line", ["inspect x.csv", "predict model x.csv --out out", "train x.csv --target a --out out"]
)
def test_another_format_is_refused_with_those_that_work(line):
    Path("x.csv").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    assert "JCAMP-DX" in beltline(line, 2)
