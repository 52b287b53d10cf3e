import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.models.properties.representations import clustered_spectra, median_spectra
from beltline.spectra.pixels import UNUSABLE


@given(st.integers(0, 2**32), st.integers(1, 400), st.sampled_from([3, 300, 32_000]))
def test_medians_are_those_of_each_objects_typical_pixels(seed, count, reach):
    rng = np.random.default_rng(seed)
    pixels = rng.integers(-reach, reach, (6, count)).astype(np.int16)
    pixels[0, rng.random(count) < 0.1] = UNUSABLE
    owner = np.repeat(rng.integers(3, size=count), 5)[:count]
    for each, median in enumerate(median_spectra(pixels, owner, np.arange(3))):
        own = pixels[:, (owner == each) & (pixels[0] != UNUSABLE)]
        expected = np.quantile(own, 0.5, axis=1, method="lower") if own.size else np.zeros(6)
        assert median * 10_000 == pytest.approx(expected)


def test_pixels_beyond_three_sigma_do_not_move_the_median():
    plain = np.tile(np.arange(1000, 1101, dtype=np.int16), (5, 1))
    glints = np.hstack([plain, np.full((5, 6), 9000, np.int16)])
    assert median_spectra(glints, np.zeros(107, int), np.array([0])) == pytest.approx(0.105)


def test_clusters_find_a_print_that_the_median_ignores():
    rng = np.random.default_rng(0)
    pixels = np.where(np.arange(300) < 60, 2000, 5000) + rng.normal(0, 20, (8, 300))
    levels = clustered_spectra(pixels.astype(np.int16)).mean(axis=1)
    assert len(np.unique(levels)) == 15
    assert set(levels.round(1)) == {0.2, 0.5}


def test_a_tiny_object_still_gives_fifteen_spectra():
    assert clustered_spectra(np.arange(12, dtype=np.int16).reshape(4, 3)).shape == (15, 4)
