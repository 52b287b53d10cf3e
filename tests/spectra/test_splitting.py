import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from beltline.spectra.runs import connect_runs, find_runs, paint_runs, run_lengths
from beltline.spectra.splitting import UNSURE, split_objects

masks = arrays(bool, st.tuples(st.integers(1, 20), st.integers(1, 20)), fill=st.nothing())
Y, X = np.ogrid[:60, :90]


def split(mask):
    return split_objects(find_runs(mask), np.full(mask.sum(), UNSURE))


@given(masks)
def test_runs_hold_the_mask_and_connect_as_scipy_does(mask):
    runs = find_runs(mask)
    assert (paint_runs(runs, *mask.shape) == mask).all()
    regions = np.repeat(connect_runs(runs), run_lengths(runs))
    assert (regions + 1 == ndimage.label(mask)[0][mask]).all()


@given(masks.filter(np.any), st.integers(0, 9))
def test_every_object_is_one_connected_piece(mask, seed):
    mask = np.kron(mask, np.ones((3, 3), bool))
    material = np.kron(np.random.default_rng(seed).integers(-1, 2, (10, 10)), np.ones((6, 6), int))
    picture = np.full(mask.shape, -1)
    picture[mask] = split_objects(find_runs(mask), material[: len(mask), : mask.shape[1]][mask])
    assert all(ndimage.label(picture == each)[1] == 1 for each in range(picture.max() + 1))


@given(st.floats(7, 16), st.floats(7, 16))
def test_touching_discs_are_parted_at_their_neck(first, second):
    left, right = (
        np.hypot(Y - 30, X - 25) <= first,
        np.hypot(Y - 30, X - 24 - first - second) <= second,
    )
    sizes = np.bincount(split(left | right))
    assert sorted(sizes) == pytest.approx(sorted([left.sum(), right.sum()]), rel=0.1)


@given(st.floats(3, 40), st.floats(3, 12), st.floats(0, np.pi))
def test_a_convex_object_stays_whole(long, short, angle):
    along = (X - 45) * np.cos(angle) + (Y - 30) * np.sin(angle)
    across = (Y - 30) * np.cos(angle) - (X - 45) * np.sin(angle)
    assert split((along / long) ** 2 + (across / short) ** 2 <= 1).max() == 0


def test_pinholes_do_not_break_an_object_up():
    mask = np.hypot(Y - 30, X - 45) <= 20
    mask[20:41:4, 45] = False
    assert split(mask).max() == 0


@given(st.integers(3, 14), st.integers(0, 99))
def test_a_strip_with_a_ragged_edge_stays_whole(width, seed):
    ragged = np.repeat(np.random.default_rng(seed).integers(0, 2, 18), 5)
    assert split((Y >= 20) & (20 + width + ragged > Y)).max() == 0
