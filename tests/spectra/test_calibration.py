import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.errors import InputError
from beltline.spectra.calibration import Calibration
from beltline.spectra.pixels import UNUSABLE
from beltline.spectra.runs import find_runs
from tests.belts import DARK, WHITE


@given(st.integers(0, 999), st.floats(0, 1))
def test_packed_pixels_are_the_textbook_reflectance(seed, cover):
    rng = np.random.default_rng(seed)
    rows = rng.integers(0, 4095, (5, *DARK.shape), np.uint16)
    mask = rng.random((5, DARK.shape[1])) < cover
    expected, calibration = (rows - DARK) / (WHITE - DARK), Calibration.from_references(DARK, WHITE)
    assert np.allclose(calibration.reflectance(rows), expected, atol=1e-5)
    packed = calibration.pack(rows, mask)
    assert np.allclose(packed, expected.transpose(1, 0, 2)[:, mask] * 10_000, atol=0.51)


@given(st.integers(3, 11), st.integers(1, 100), st.integers(0, 6), st.floats(0, 1))
def test_packing_in_two_goes_equals_the_whole_picture(bands, columns, cut, cover):
    rng = np.random.default_rng(columns)
    white = rng.uniform(2000, 4000, (bands, columns))
    white[1, ::3] = 0
    calibration = Calibration.from_references(np.zeros_like(white), white + 1)
    rows = rng.integers(4090, 4096, (6, bands, columns), np.uint16)
    mask = rng.random((6, columns)) < cover
    fenced = np.zeros((bands + 2, mask.sum()), np.int16)
    first = calibration.pack_runs(rows[:cut], find_runs(mask[:cut]), fenced[1:-1], 0)
    calibration.pack_runs(rows[cut:], find_runs(mask[cut:]), fenced[1:-1], first)
    whole = calibration.reflectance(rows).transpose(1, 0, 2)[:, mask] * 10_000
    assert np.allclose(fenced[1:-1], np.nan_to_num(whole, nan=UNUSABLE), atol=0.51)
    assert not fenced[[0, -1]].any()


def test_a_dead_cell_takes_the_next_band_and_a_dead_column_is_unusable():
    white = WHITE.copy()
    white[0, 3], white[:, 5] = DARK[0, 3] + 2, DARK[:, 5]
    calibration = Calibration.from_references(DARK, white)
    packed = calibration.pack(((DARK + WHITE) / 2)[None], np.ones((1, DARK.shape[1]), bool))
    assert calibration.dead_cells == 1 + len(DARK)
    assert (packed[:, 5] == UNUSABLE).all()
    assert (np.delete(packed, 5, axis=1) == 5000).all()


@pytest.mark.parametrize(
    ("gain", "given", "level"), [(1, None, 4095), (16, None, 65535), (1, 3900, 3900)]
)
def test_saturated_readings_are_unusable(gain, given, level):
    calibration = Calibration.from_references(DARK * gain, WHITE * gain, given)
    rows = np.full((1, *DARK.shape), level - 1, np.uint16)
    rows[0, 2, 7] = level
    assert np.argwhere(np.isnan(calibration.reflectance(rows))).tolist() == [[0, 2, 7]]


def test_swapped_references_are_refused():
    with pytest.raises(InputError, match="not swapped"):
        Calibration.from_references(WHITE, DARK)
