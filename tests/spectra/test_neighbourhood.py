import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from beltline.spectra.neighbourhood import find_neighbours, smooth


@given(arrays(bool, (8, 8), fill=st.nothing()), st.integers(0, 3))
def test_a_pixel_hears_only_its_own_region_within_reach(mask, reach_px):
    count = mask.sum()
    neighbours = find_neighbours(mask, np.ones(count, bool))
    weights = smooth(np.eye(count, dtype=np.float32), neighbours, reach_px)
    region, places = ndimage.label(mask)[0][mask], np.argwhere(mask)
    near = (np.abs(places[:, None] - places) <= reach_px).all(2)
    assert not weights[~near | (region[:, None] != region)].any()
    np.testing.assert_allclose(weights.sum(0), 1, atol=1e-5)
