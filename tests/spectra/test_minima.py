import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spectral.algorithms.continuum import remove_continuum

from beltline.spectra.minima import find_minima, map_minima

NM = np.arange(1100.0, 1300, 5)


def band(centre_nm, depth, nm=NM):
    return 1 - depth * np.exp(-0.5 * ((nm - centre_nm) / 15) ** 2)


@given(st.floats(1170, 1230), st.floats(0.02, 0.9), st.floats(-0.3, 0.3), st.floats(0.01, 2))
def test_a_band_is_found_between_samples_whatever_the_slope(centre_nm, depth, slope, brightness):
    nm = NM + np.random.default_rng(0).uniform(-1.5, 1.5, len(NM))
    continuum = brightness * (1 + slope * (nm - 1200) / 100)
    position_nm, found = find_minima(nm, [continuum * band(centre_nm, depth, nm)])[:, 0]
    assert position_nm == pytest.approx(centre_nm, abs=0.2)
    assert found == pytest.approx(depth, rel=0.01)


@given(st.integers(0, 1000))
def test_the_minimum_is_that_of_spectral_pythons_hull(seed):
    spectrum = np.random.default_rng(seed).uniform(0.2, 1, len(NM))
    removed = remove_continuum(spectrum, NM)
    position_nm, depth = find_minima(NM, [spectrum])[:, 0]
    assert abs(position_nm - NM[removed.argmin()]) <= 2.5
    assert 1 - removed.min() - 1e-9 <= depth <= 1.15 * (1 - removed.min())


def test_spectra_without_a_dip_have_no_position():
    spectra = [NM * 0, NM * 0 - 1, NM / 2000, 2 - (NM / 1000) ** 2, NM * np.nan]
    position_nm, depth = find_minima(NM, spectra)
    assert np.isnan(position_nm).all()
    np.testing.assert_array_equal(depth, [0, 0, 0, 0, np.nan])


def test_noise_is_not_a_minimum_but_a_band_in_it_is():
    noise = np.random.default_rng(0).normal(0, 0.005, (40, len(NM), 40))
    mask = np.ones((40, 40), bool)
    assert np.isfinite(map_minima(NM, 0.05 + noise, mask)[0]).mean() < 0.03
    position_nm = map_minima(NM, 0.05 * band(1200, 0.4)[:, None] + noise, mask)[0]
    assert (abs(position_nm - 1200) < 12).mean() > 0.95


def test_belt_and_missing_readings_do_not_reach_their_neighbours():
    reflectance = np.tile(band(1150, 0.9)[:, None], (5, 1, 5))
    reflectance[1:4, :, 1:4], reflectance[2, 7, 2] = 0.1 * band(1220, 0.2)[:, None], np.nan
    mask = np.pad(np.ones((3, 3), bool), 1)
    position_nm = map_minima(NM, reflectance, mask)[0]
    mask[2, 2] = False
    np.testing.assert_allclose(position_nm, np.where(mask, 1220, np.nan), atol=0.1)
