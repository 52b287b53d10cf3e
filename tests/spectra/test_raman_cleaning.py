import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pybaselines import Baseline

from beltline.errors import InputError
from beltline.spectra.preprocessing import Bands
from beltline.spectra.raman_cleaning import ASYMMETRY, ROUNDS, Cleaner, asls, remove_spikes
from tests.raman import AXIS, spectrum

seeds = st.integers(0, 10**5)


@given(seeds, st.integers(5, 600), st.floats(1, 1e5))
def test_the_baseline_is_that_of_pybaselines(seed, count, lam):
    values = spectrum("PP", seed)[:count]
    expected, _ = Baseline().asls(values, lam, ASYMMETRY, max_iter=ROUNDS - 1, tol=0)
    batch = np.vstack([np.tile(values[::-1], (seed % 70, 1)), values])
    np.testing.assert_allclose(asls(batch, lam)[-1], expected, atol=0.01)


@given(seeds, st.integers(0, 597), st.integers(1, 3), st.floats(2e4, 1e7))
def test_a_spike_of_up_to_three_pixels_leaves_little_trace(seed, at, width, height):
    clean, values = Cleaner(Bands(AXIS)), spectrum("PS", seed)[None]
    struck = values.copy()
    struck[0, at : at + width] += height
    assert np.abs(clean(struck) - clean(values)).max() < 0.5 * clean(values).max()


@pytest.mark.parametrize("full_width", [5, 8, 20])
def test_a_sharp_band_is_no_spike(full_width):
    band = 1 / (1 + (np.arange(-200.0, 200) / (full_width / 2)) ** 2)
    assert remove_spikes(band[None], 6).max() == band[201]  # only the median of three acts


@pytest.mark.parametrize("step", [0.5, 1.3, 4])
def test_the_step_of_the_axis_hardly_matters(step):
    def peaks(axis):
        return Cleaner(Bands(axis))(spectrum("PP", 1, axis, strength=20_000)[None])[0, :290]

    assert np.corrcoef(peaks(AXIS), peaks(np.arange(600, 1800, step)))[0, 1] > 0.98


def test_the_laser_line_and_unselected_ranges_are_left_out():
    axis = np.arange(-50.0, 2000, 2)
    clean = Cleaner(Bands(axis, ranges_nm=((-50, 900), (1200, 1700))))
    peaks = clean(spectrum("PS", 0, axis)[None] + 1e6 * (np.abs(axis) < 20))[0]
    assert (clean.grid[0], clean.grid[-1]) == (200, 1700)
    assert 400 < peaks.max() < 700
    assert not peaks[(clean.grid > 904) & (clean.grid < 1196)].any()


@pytest.mark.parametrize("axis", [np.linspace(0, 1, 50), np.linspace(0, 1e9, 50)])
def test_an_axis_that_is_no_raman_shift_is_refused(axis):
    with pytest.raises(InputError, match="cm-1 of shift"):
        Cleaner(Bands(axis))
