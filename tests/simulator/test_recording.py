from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beltline.formats.capture import open_capture
from beltline.formats.labels import read_labels
from beltline.simulator.lines import BLACK_PLASTICS, MID_WAVE, NIR, PP_PACKAGING, SWIR
from beltline.simulator.materials import BLACK
from beltline.simulator.pieces import Feeder
from beltline.simulator.recording import record, write_capture
from beltline.simulator.scanner import Scanner

LOAD = PP_PACKAGING.load


@settings(max_examples=10)
@given(st.lists(st.integers(0, 40), min_size=2, max_size=5), st.integers(0, 99))
def test_lines_do_not_depend_on_how_many_are_read_at_once(sizes, seed):
    def scanner():
        rng = np.random.default_rng(seed)
        return Scanner(NIR, islice(Feeder(LOAD, NIR.width_mm, rng), 30), rng)

    in_parts = scanner()
    parts = [in_parts.read(size).raw for size in sizes]
    np.testing.assert_array_equal(np.concatenate(parts), scanner().read(sum(sizes)).raw)


@pytest.mark.parametrize("cover", [0.1, 0.25])
def test_the_picture_shows_the_cover_and_the_true_areas(cover):
    belt = record(replace(LOAD, cover=cover), 3000, replace(NIR, bands=4))
    seen_mm2 = np.bincount(belt.owner.ravel())[1:] * NIR.pixel_mm**2
    assert (belt.owner > 0).mean() == pytest.approx(cover, rel=0.1)
    shown = seen_mm2 / [piece.area_mm2 for piece in belt.pieces]
    assert np.median(shown) == pytest.approx(1, abs=0.005)
    assert (shown < 0.8).mean() < 0.02  # where the belt is full, a piece lands on another


@pytest.mark.parametrize(("optics", "least", "most"), [(SWIR, 0.7, 1.1), (MID_WAVE, 2, 4)])
def test_black_pieces_show_only_in_the_mid_wave(optics, least, most):
    belt = record(replace(BLACK_PLASTICS.load, mix={BLACK["ABS"]: 1}), 300, optics)
    dark, white = belt.dark.mean(0), belt.white.mean(0)
    brightness = ((belt.raw - dark) / (white - dark)).mean(1)
    assert least < brightness[belt.owner > 0].mean() / brightness[belt.owner == 0].mean() < most


def test_a_written_capture_reads_back_with_its_labels(tmp_path):
    belt = record(LOAD, 100)
    write_capture(belt, tmp_path / "belt")
    capture = open_capture(tmp_path / "belt")
    labels, names = read_labels(tmp_path / "belt" / "labels.hdr")
    assert (belt.raw.shape, capture.line_rate_hz) == ((100, 224, 640), 670)
    np.testing.assert_array_equal(capture.rows(0, 100), belt.raw)
    np.testing.assert_allclose(capture.white, belt.white.mean(0), rtol=1e-5)
    np.testing.assert_array_equal(labels, belt.labels)
    assert [*names.values()] == belt.classes
