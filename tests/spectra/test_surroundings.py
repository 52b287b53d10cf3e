import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

from beltline.spectra.surroundings import surround

masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9), fill=st.nothing())


def patches(mask, rings):
    """What each patch shows, as flat places in the picture."""
    return np.flatnonzero(mask)[surround(mask, rings).patches(np.arange(mask.sum()))]


@given(masks, st.integers(0, 3))
def test_a_patch_shows_its_own_region_where_it_is_and_copies_of_it_elsewhere(mask, rings):
    regions, side = ndimage.label(mask)[0], 2 * rings + 1
    places = np.pad(np.arange(mask.size).reshape(mask.shape), rings)
    for (row, column), patch in zip(np.argwhere(mask), patches(mask, rings), strict=True):
        window = np.s_[row : row + side, column : column + side]
        own = np.pad(regions, rings)[window] == regions[row, column]
        assert (patch[own] == places[window][own]).all()
        assert (regions.flat[patch] == regions[row, column]).all()
        shown = np.transpose(np.unravel_index(patch.ravel(), mask.shape))
        assert np.abs(shown - (row, column)).max() <= 2 * rings


@given(masks, st.integers(1, 3))
def test_patches_do_not_depend_on_what_else_lies_on_the_belt(mask, rings):
    regions, count = ndimage.label(mask)
    together = patches(mask, rings)
    for region in range(1, count + 1):
        assert (patches(regions == region, rings) == together[regions[mask] == region]).all()
