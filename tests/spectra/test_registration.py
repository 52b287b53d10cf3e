import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from beltline.errors import InputError
from beltline.spectra.registration import fit_affine, lines_needed, resample

MARKERS = np.array([[10, 5], [12, 300], [15, 600], [200, 8], [210, 310], [190, 590]], float)


def moved(affine, points=MARKERS):
    return points @ np.array(affine)[:, :2].T + np.array(affine)[:, 2]


def warp(affine, image, rows, columns):
    out = np.empty((rows, 1, columns), np.float32)
    lines = np.ascontiguousarray(image[:, None], np.float32)
    resample(np.array(affine, float), lines, 0, len(image), 0, out, np.array([0]))
    return out[:, 0]


def test_markers_give_back_any_affine_map():
    affine = [[1.4, 0.03, 70], [-0.02, -0.6, 380]]
    np.testing.assert_allclose(fit_affine(MARKERS, moved(affine)), affine, atol=1e-9)


def test_line_rates_keep_rough_markers_from_drifting():
    affine, a_day_later = [[0.57, 0.01, 40], [0, 0.6, 3]], np.array([[6e7, 320.0]])
    clicked = moved(affine).round()
    truth = moved(affine, a_day_later)
    assert np.abs(moved(fit_affine(MARKERS, clicked), a_day_later) - truth).max() > 1000
    assert np.abs(moved(fit_affine(MARKERS, clicked, 0.57), a_day_later) - truth).max() < 0.5


@pytest.mark.parametrize(
    ("grid", "seen", "ratio", "message"),
    [
        (MARKERS, MARKERS[:5], None, "5 markers and the first camera has 6"),
        ([], [], None, "0 markers"),
        ([[0, 0], [5, 5], [9, 9]], [[0, 0], [5, 5], [9, 9]], None, "one line"),
        (MARKERS, MARKERS + np.outer(np.arange(6) == 4, [0, 9]), None, "marker 5"),
        (MARKERS, MARKERS, 2.0, "line rates"),
        (MARKERS, MARKERS * [-1, 1], None, "check their order"),
    ],
)
def test_markers_that_cannot_be_right_are_refused(grid, seen, ratio, message):
    with pytest.raises(InputError, match=message):
        fit_affine(grid, seen, ratio)


def test_a_coarser_camera_is_interpolated_as_scipy_does():
    image, affine = np.random.default_rng(0).random((30, 20)), [[0.6, 0, 1.3], [0, -0.45, 17]]
    expected = ndimage.affine_transform(image, affine, output_shape=(40, 30), order=1)
    np.testing.assert_allclose(warp(affine, image, 40, 30), expected, atol=1e-6)


def test_a_finer_camera_is_averaged():
    image = np.random.default_rng(0).random((24, 18))
    expected = image.reshape(4, 6, 3, 6).mean((1, 3))
    np.testing.assert_allclose(warp([[6, 0, 2.5], [0, 6, 2.5]], image, 4, 3), expected, atol=1e-6)


def test_a_turned_camera_shows_each_point_in_its_place():
    affine = [[0.8, 0.1, 3], [-0.1, 0.9, 6]]
    places = moved(affine, np.indices((20, 20)).reshape(2, -1).T)
    for axis, ramp in enumerate(np.indices((40, 40))):
        np.testing.assert_allclose(warp(affine, ramp, 20, 20).ravel(), places[:, axis], atol=1e-4)


def test_nan_marks_only_the_unseen_and_the_unusable():
    image = np.ones((4, 4))
    image[1, 1] = np.nan
    picture = [
        "".join(row) for row in np.where(warp([[1, 0, -1], [0, 1, 1]], image, 6, 4) == 1, ".", "#")
    ]
    assert picture == ["####", "...#", "#..#", "...#", "...#", "####"]


@given(st.floats(0.2, 5), st.floats(-0.3, 0.3), st.integers(-40, 40), st.integers(0, 9))
def test_no_line_is_used_beyond_those_said_to_be_needed(rate, skew, quarters, row):
    affine = np.array([[rate, skew, quarters / 4], [0, 1, 0]])
    low, high = lines_needed(affine, 12, row, row + 1)
    image = np.random.default_rng(0).random((70, 12))
    spoilt = image.copy()
    spoilt[: max(low, 0)] = spoilt[max(high, 0) :] = np.nan
    np.testing.assert_array_equal(
        warp(affine, spoilt, 10, 12)[row], warp(affine, image, 10, 12)[row]
    )
