import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.spectra.preprocessing import Bands
from beltline.spectra.raman_cleaning import STEP, Cleaner
from beltline.spectra.raman_matching import best_match, fingerprint, slide
from tests.raman import AXIS, BANDS, spectrum


def prints(materials, seed=0, error=0.0):
    spectra = np.array([spectrum(material, seed, AXIS - error) for material in materials])
    return fingerprint(Cleaner(Bands(AXIS))(spectra))


@given(st.sampled_from(list(BANDS)), st.floats(-13, 13))
def test_an_error_of_calibration_is_found_within_one_wavenumber(material, error):
    likeness, shifts = best_match(prints([material], 1, error), prints(BANDS))
    assert likeness[0] > 0.85
    assert shifts[0] * STEP == pytest.approx(-error, abs=1)


def test_nothing_matches_nothing():
    likeness, shifts = best_match(fingerprint(np.zeros((1, 300))), prints(BANDS))
    assert (likeness[0], shifts[0]) == (0, 0)


@given(st.floats(-30, 30))
def test_sliding_is_linear_interpolation(shift):
    row, grid = np.random.default_rng(0).random(20), np.arange(20)
    moved = slide(row[None], np.array([shift]))[0]
    np.testing.assert_allclose(moved, np.interp(grid - shift, grid, row))
