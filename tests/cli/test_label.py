import json
import sys
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
import tomli_w
from click.testing import CliRunner

from beltline.cli import main
from beltline.formats.capture import open_capture
from beltline.formats.labels import read_labels
from beltline.models.lessons.inputs import read_lesson
from beltline.simulator.lines import BLACK_PLASTICS, MARKERS_MM
from beltline.simulator.recording import record, write_capture

ROWS = 120
LOAD = replace(BLACK_PLASTICS.load, mix=dict.fromkeys(BLACK_PLASTICS.load.mix, 1), touching=0.5)


def label(capture, out, *options):
    return CliRunner().invoke(main, ["label", str(capture), "--out", str(out), *map(str, options)])


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    folder, cameras = tmp_path_factory.mktemp("rig"), []
    for name, optics in zip(("mwir", "swir"), BLACK_PLASTICS.cameras, strict=True):
        rows = round((ROWS + optics.downstream_mm) / optics.pixel_mm)
        write_capture(record(LOAD, rows, optics), folder / name)
        cameras.append({"capture": name, "markers": [*map(optics.pixel_at, MARKERS_MM)]})
    (folder / "rig.toml").write_text(tomli_w.dumps({"cameras": cameras}))
    return folder


def share_right(rig, out):
    found, truth = (
        np.array(["", *(names.get(n, "") for n in range(1, 5))])[image]
        for image, names in map(read_labels, (out / "labels.hdr", rig / "mwir" / "labels.hdr"))
    )
    assert (found[truth == ""] != "").mean() < 0.02
    return (found == truth)[truth != ""].mean()


def test_a_rig_of_black_plastics_is_labelled_for_training(rig, tmp_path):
    result = label(rig, tmp_path, "--rules", "black-plastics", "--tile", 64, "--json")
    assert share_right(rig, tmp_path) > 0.97
    assert json.loads(result.stdout)["instances"] == len(pd.read_csv(tmp_path / "instances.csv"))
    page = (tmp_path / "labelling.html").read_text("utf-8")
    assert ("rule-labelled" in page, page.count("<img")) == (True, 5)

    labels = [tmp_path / "labels.hdr"]
    examples = read_lesson([str(rig)], "nir", labels=labels, preset="black-plastics")
    assert examples.classes == ("ABS", "PA", "PC", "PP")
    assert examples.bands.ranges_nm[-1] == (4458, 4475)


def test_a_camera_of_a_rig_takes_the_papers_ranges(rig):
    (rig / "few.toml").write_text('[[cameras]]\ncapture = "mwir"\nranges_nm = "black-plastics"')
    nm = open_capture(rig / "few.toml").wavelength_nm
    assert (nm[0] >= 2976, nm[-1] <= 4475, len(nm)) == (True, True, 10)


def test_a_name_stays_text_and_a_rerun_leaves_nothing_stale(rig, tmp_path):
    rules, out = tmp_path / "rules.toml", tmp_path / "out"
    rules.write_text("[[rules]]\nmaterial = '<b>$\\x$'\nminima = [{range_nm = [3300, 3600]}]")
    assert label(rig, out, "--rules", rules).exit_code == 0
    assert "<b>" not in (out / "labelling.html").read_text("utf-8")
    assert label(rig, out, "--rules", "nir").exit_code == 2
    assert (out / "instances.csv").exists()
    assert label(rig, out, "--rules", rules, "--by-pixel").exit_code == 0
    assert {path.name for path in out.iterdir()} == {"labelling.html", "labels.hdr", "labels.img"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Give --rules"),
        ("--rules steel", "black-plastics, nir"),
        ("--range 1.6 1.8", "(1600 to 4600 nm) has 0 there"),
        ("--range 2000 3200", "no band from 2200 to 2900 nm"),
        ("--range 3300 3600 --colour 650 550 450", "asks for 450 nm"),
        ("--segment", "beltline[segment]"),
    ],
)
def test_bad_input_is_named(rig, tmp_path, monkeypatch, options, message):
    if "segment" in options:
        monkeypatch.setitem(sys.modules, "torch", None)
    result = label(rig, tmp_path, *options.split())
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_labels_from_elsewhere_are_not_overwritten(rig):
    before = (rig / "mwir" / "labels.img").read_bytes()
    assert "Choose another --out" in label(rig, rig / "mwir", "--rules", "black-plastics").stderr
    assert (rig / "mwir" / "labels.img").read_bytes() == before


@pytest.mark.skipif(not find_spec("transformers"), reason="needs the extra `segment`")
def test_segment_anything_finds_each_piece(rig, tmp_path):
    assert "Cannot load" in label(rig, tmp_path, "--segment-model", rig).stderr
    result = label(rig, tmp_path, "--rules", "black-plastics", "--segment", "--json")
    pieces = record(LOAD, ROWS, BLACK_PLASTICS.cameras[0]).pieces
    assert json.loads(result.stdout)["instances"] == len(pieces)
    assert share_right(rig, tmp_path) > 0.97
