import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from beltline.spectra.folding import Projection
from beltline.spectra.pixels import UNUSABLE


@given(st.lists(st.integers(1, 9), min_size=1, max_size=40), st.integers(0, 9000))
def test_a_projection_is_the_plain_matrix_product(widths, count):
    rng = np.random.default_rng(count)
    matrix = np.repeat(rng.normal(size=(len(widths), 3)), widths, axis=0)
    reflectance = rng.integers(-32767, 32768, (len(matrix), count), np.int16)
    spoilt = np.flatnonzero(rng.random(count) < 0.1)
    reflectance[rng.integers(len(matrix), size=len(spoilt)), spoilt] = UNUSABLE
    features, usable = Projection.fold(matrix).apply(reflectance)
    np.testing.assert_allclose(features.T, reflectance.T @ matrix / 10_000, atol=1e-3)
    assert np.array_equal(np.flatnonzero(~usable), spoilt)
