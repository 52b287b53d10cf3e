import numpy as np
import pytest

from beltline.errors import InputError
from beltline.spectra.preprocessing import Bands, noise_level, snv

NM = np.arange(1000.0, 1100, 10)


def test_each_camera_is_standardised_before_bands_are_selected():
    values = np.random.default_rng(0).random((2, 10))
    bands = Bands(NM, joins_nm=(1045,), ranges_nm=((1020, 1060),))
    expected = np.hstack([snv(values[:, :5]), snv(values[:, 5:])])[:, 2:7]
    np.testing.assert_allclose(bands.standardise(values * np.where(NM > 1045, 7, 1) + 1), expected)


def test_ranges_that_miss_the_axis_are_refused():
    with pytest.raises(InputError, match="0 of the 10"):
        Bands(NM, ranges_nm=((1.0, 1.1),))


def test_noise_is_measured_apart_from_the_spectrum():
    spectrum = np.sin(np.arange(2000) / 30) + (np.arange(2000) > 900)
    noisy = np.random.default_rng(0).normal(spectrum, 0.02)
    assert noise_level(noisy[None])[0] == pytest.approx(0.02, rel=0.1)
