import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.errors import ModelMismatchError
from beltline.spectra.preprocessing import Bands
from beltline.spectra.resampling import resample, resampling_matrix

NM = np.linspace(1000, 1700, 71)


@given(st.integers(30, 300), st.floats(0, 50))
def test_resampling_is_linear_interpolation(count, spare_nm):
    axis = np.linspace(1000 - spare_nm, 1700 + spare_nm, count)
    values = np.random.default_rng(count).random((1, count))
    expected = np.interp(NM, axis, values[0])
    np.testing.assert_allclose(resample(values, axis, Bands(NM))[0], expected, atol=1e-6)


def test_cameras_are_not_mixed_at_their_join():
    second = NM + 4 > 1300
    rig = Bands(NM, joins_nm=(1297,))
    np.testing.assert_allclose(resample(second[None] * 1.0, NM + 4, rig)[0], NM >= 1300, atol=1e-6)


@pytest.mark.parametrize("axis", [NM[5:], NM[:-5], np.delete(NM, range(30, 40)), NM[::10]])
def test_a_short_gapped_or_coarse_axis_is_refused(axis):
    with pytest.raises(ModelMismatchError, match="do not cover"):
        resampling_matrix(axis, Bands(NM))


def test_band_numbers_are_not_taken_for_wavelengths():
    with pytest.raises(ModelMismatchError, match="without wavelengths"):
        resampling_matrix(np.arange(1.0, 225), Bands(np.arange(1.0, 201)))
