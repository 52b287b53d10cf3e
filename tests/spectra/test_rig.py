import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltline.errors import InputError
from beltline.spectra.calibration import Calibration
from beltline.spectra.rig import Camera, OutOfStepError, Rig

MARKERS = np.array([[2, 1], [3, 14], [20, 2], [22, 13]], float)


def camera(name, nm, rate=1.0, scale=1.0, lag=0.0, skew=0.0, **options):
    """A camera, and a function for its first lines of a belt that brightens along and across."""
    width = round(16 * scale)
    dark = np.full((len(nm), width), 100, np.float32)
    markers = MARKERS @ [[rate, 0], [skew, scale]] + [lag, (scale - 1) / 2]

    def lines(count):
        line, pixel = np.indices((count, width))
        column = (pixel - (scale - 1) / 2) / scale
        reflectance = belt((line - lag - skew * column) / rate, column)
        return np.repeat(100 + 3000 * reflectance[:, None], len(nm), 1).astype(np.float32)

    calibration = Calibration.from_references(dark, dark + 3000)
    settings = {"markers": markers.tolist(), "line_rate_hz": 100 * rate} | options
    return Camera(name, calibration, np.array(nm, float), **settings), lines


def belt(row, column):
    return 0.3 + 0.004 * row + 0.01 * column


def test_cameras_of_any_resolution_and_rate_see_the_same_point():
    nir, mwir = camera("nir", [1000, 1100]), camera("mwir", [3000], 0.57, 0.75, 7.2, 0.05)
    rgb = camera("rgb", [650, 550, 450], 4, 4, 11)
    rig = Rig([nir[0], mwir[0], rgb[0]])
    assert rig.push("nir", nir[1](40)).shape == (0, 6, 16)
    assert len(rig.push("mwir", mwir[1](40))) == 0
    joined = rig.push("rgb", rgb[1](200))
    assert (joined.shape, joined.dtype) == ((40, 6, 16), np.float32)
    assert np.abs(joined - belt(*np.indices((40, 16)))[:, None])[..., 1:-1].max() < 2e-4
    assert rig.wavelength_nm.tolist() == [450, 550, 650, 1000, 1100, 3000]
    assert rig.joins_nm == (825, 2050)


@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 9)), max_size=30),
    st.sampled_from([0.4, 1, 1.5, 3]),
    st.sampled_from([-9, -0.5, 0, 6.3]),
    st.sampled_from([0, -0.2]),
)
def test_the_result_does_not_depend_on_how_lines_arrive(turns, rate, lag, skew):
    (a, a_lines), (b, b_lines) = (
        camera("a", [1000]),
        camera("b", [3000, 3100], rate, 1.5, lag, skew),
    )
    raw = {"a": a_lines(30), "b": b_lines(35)}
    rig, waiting, parts = Rig([a, b]), dict(raw), []
    for name, count in [*turns, ("a", 99), ("b", 99)]:
        parts.append(rig.push(name, waiting[name][:count]))
        waiting[name] = waiting[name][count:]
    files = {n: (lambda low, high, n=n: raw[n][low:high], len(raw[n])) for n in raw}
    whole = Rig([a, b]).read(0, 30, files)
    np.testing.assert_array_equal(np.concatenate([*parts, rig.finish()]), whole)
    np.testing.assert_array_equal(rig.read(11, 14, files), whole[11:14])


def test_what_a_camera_missed_or_saturated_is_nan_in_its_bands_alone():
    (a, a_lines), (b, b_lines) = camera("a", [1000]), camera("b", [3000], lag=-2)
    rig, raw = Rig([a, b]), b_lines(5)
    raw[1, 0, 4] = 4095
    joined = np.concatenate([rig.push("a", a_lines(9)), rig.push("b", raw), rig.finish()])
    assert np.isfinite(joined[:, 0]).all()
    assert np.isnan(joined[:, 1]).sum(1).tolist() == [16, 16, 0, 1, 0, 0, 0, 16, 16]


def test_the_first_listed_camera_wins_within_its_ranges():
    first = camera("a", range(900, 1500, 100), ranges_nm=[(900, 1000), (1300, 1400)])[0]
    rig = Rig([first, camera("b", [850, 950, 1150, 1400, 1450])[0]])
    assert rig.wavelength_nm.tolist() == [850, 900, 1000, 1150, 1300, 1400, 1450]
    assert rig.joins_nm == (875, 1075, 1225, 1425)


def test_memory_is_bounded_and_a_late_camera_is_named_with_nothing_lost():
    (a, a_lines), (b, b_lines) = camera("a", [1000]), camera("b", [3000], lag=3)
    rig = Rig([a, b], most_waiting_bytes=20 * 16 * 4)
    rows = sum(len(rig.push(n, a_lines(10))) for _ in range(50) for n in "ab")
    rig.push("a", a_lines(10))
    with pytest.raises(OutOfStepError, match="'a' wait for 'b'"):
        rig.push("a", a_lines(10))
    assert rows + len(rig.push("b", b_lines(13))) == 510


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a", {}, "different names"),
        ("b", {"ranges_nm": [(1, 2)]}, "No band of the camera 'b'"),
        ("b", {"line_rate_hz": 200}, "camera 'b'.*line rates"),
    ],
)
def test_a_rig_that_cannot_work_is_refused(name, options, message):
    with pytest.raises(InputError, match=message):
        Rig([camera("a", [1000])[0], camera(name, [3000], **options)[0]])
