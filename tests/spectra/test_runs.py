import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from beltline.spectra.runs import connect_runs, find_runs, paint_runs, part_runs, run_lengths


@given(arrays(np.int32, (6, 9), elements=st.integers(0, 2), fill=st.nothing()))
def test_parted_runs_connect_into_the_patches_of_each_kind(picture):
    mask = picture > 0
    parts, kinds = part_runs(find_runs(mask), picture[mask])
    assert np.array_equal(paint_runs(parts, *mask.shape), mask)
    assert np.array_equal(np.repeat(kinds, run_lengths(parts)), picture[mask])
    ours = np.repeat(connect_runs(parts, kinds), run_lengths(parts))
    theirs = (ndimage.label(picture == 1)[0] - ndimage.label(picture == 2)[0])[mask]
    assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)
