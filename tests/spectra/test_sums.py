import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from beltline.spectra.sums import mean_spectra


@given(
    arrays(int, st.integers(0, 200), elements=st.integers(-1, 3), fill=st.nothing()),
    st.integers(1, 9),
)
def test_mean_spectra_are_those_of_each_owners_pixels(owner, bands):
    reflectance = np.random.default_rng(0).integers(-32767, 32768, (bands, len(owner)), np.int16)
    means, sizes = mean_spectra(reflectance, owner, 4)
    members = owner == np.arange(4)[:, None]
    assert np.array_equal(sizes, members.sum(1))
    np.testing.assert_allclose(means * sizes[:, None], members @ (reflectance.T / 1e4), atol=1e-9)
