import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from beltline.errors import InputError
from beltline.formats.capture import IncompleteError, NotASceneError, is_scene_header, open_capture
from beltline.formats.labels import classification_image
from beltline.spectra.calibration import Calibration

RIG = """
[[cameras]]
capture = "nir"
markers = [[0, 0], [0, 3], [4, 0]]
ranges_nm = [[1000, 1100]]

[[cameras]]
capture = "rgb/x.hdr"
wavelength_nm = [650, 550, 450]
markers = [[1.5, 0.5], [1.5, 6.5], [9.5, 0.5]]
"""


def flat(value, lines=1, samples=4):
    return np.full((lines, 3, samples), value, np.float32)


@pytest.mark.parametrize(
    "names",
    [
        ("capture/belt", "capture/DARKREF_belt", "capture/WHITEREF_belt"),
        ("belt", "darkref_Belt", "whiteref_belt"),
        ("raw", "darkReference", "whiteReference"),
        ("belt", "DARKREF_monday", "WHITEREF_monday"),
    ],
)
def test_references_are_found_and_averaged(write_cube, counts, tmp_path, names):
    scene = write_cube(names[0], counts, fps=670)
    write_cube(names[1], flat(100))
    write_cube(names[2], np.vstack([flat(3000), flat(np.nan), flat(3001)]), "bsq")
    classification_image(tmp_path / "labels.hdr", 5, 4, ["PP"])
    for path in (tmp_path, scene, scene.with_suffix(".raw")):
        capture = open_capture(path)
        assert_array_equal([capture.dark, capture.white], [flat(100)[0], flat(3000.5)[0]])
        assert_array_equal(capture.rows(0, 5), counts)
        assert (capture.calibrated, capture.line_rate_hz, capture.joins_nm) == (True, 670, ())
        assert capture.files[::2] == tuple(tmp_path / f"{name}.raw" for name in names)


def test_references_follow_the_scene_in_bands_and_scale(write_cube, counts):
    entries = {"wavelength": [1200, 1100, 1000], "bbl": [1, 1, 0], "reflectance_scale_factor": 100}
    scene = write_cube("x", counts, **entries)
    theirs = {"wavelength": [1000, 1100, 1200], "reflectance_scale_factor": 10}
    write_cube("DARKREF_x", flat(0), **theirs)
    write_cube("WHITEREF_x", flat(1) * np.float32([[1], [2], [3]]), **theirs)
    assert open_capture(scene).white[:, 0].tolist() == [20, 30]


def test_a_scene_that_is_reflectance_is_not_calibrated_again(write_cube, counts):
    write_cube("darkReference", flat(100))
    write_cube("whiteReference", flat(3000))
    capture = open_capture(write_cube("x", counts, reflectance_scale_factor=10000))
    assert (capture.dark.max(), capture.white.min(), capture.calibrated) == (0, 10000, True)


@pytest.mark.parametrize(
    ("dtype", "peak", "scale", "calibrated"),
    [
        ("f4", 1.1, 1, True),
        ("f4", 95, 100, True),
        ("f4", 4000, 10_000, False),
        ("u1", 200, 255, False),
        ("u2", 4095, 10_000, False),
        ("u2", 60_000, 65_535, False),
    ],
)
def test_without_references_a_full_scale_is_chosen(write_cube, dtype, peak, scale, calibrated):
    capture = open_capture(write_cube("x", flat(peak).astype(dtype)))
    assert (capture.dark.max(), capture.white.min(), capture.calibrated) == (0, scale, calibrated)


def test_a_missing_reference_is_named_and_waited_for(write_cube, counts):
    scene = write_cube("x", counts)
    write_cube("DARKREF_x", flat(100))
    with pytest.raises(IncompleteError, match=r"WHITEREF_x\.hdr"):
        open_capture(scene)
    write_cube("WHITEREF_x", flat(3000))
    with pytest.raises(IncompleteError, match=r"DARKREF_y\.hdr"):  # it never borrows those of x
        open_capture(write_cube("y", counts))


@pytest.mark.parametrize(
    ("white", "nm", "message"),
    [(flat(9, samples=16), 1200, "16 pixels wide.*is 4"), (flat(9), 1250, r"50\.0 nm")],
)
def test_references_of_another_setting_are_refused(write_cube, counts, white, nm, message):
    write_cube("DARKREF_x", flat(1))
    write_cube("WHITEREF_x", white, wavelength=[1000, 1100, nm])
    with pytest.raises(InputError, match=message) as caught:
        open_capture(write_cube("x", counts, wavelength=[1000, 1100, 1200]))
    assert not isinstance(caught.value, IncompleteError)


def test_a_dead_or_empty_reference_cell_leaves_no_nan_in_reflectance(write_cube, counts):
    white = flat(3000)
    white[0, 1, 2], white[0, 0, 0] = 100.5, np.nan
    write_cube("DARKREF_x", flat(100))
    write_cube("WHITEREF_x", white)
    capture = open_capture(write_cube("x", counts))
    calibration = Calibration.from_references(capture.dark, capture.white)
    assert calibration.dead_cells == 2
    assert np.isfinite(calibration.reflectance(capture.rows(0, 5))).all()


def test_only_scenes_are_captures(write_cube, counts, tmp_path):
    names = ["a.hdr", "darkroom.HDR", "a.raw", "._a.hdr", "DARKREF_a.hdr", "whiteReference.hdr"]
    assert list(filter(is_scene_header, names)) == names[:2]
    classification_image(tmp_path / "labels.hdr", 5, 4, ["PP"])
    with pytest.raises(NotASceneError):
        open_capture(tmp_path / "labels.hdr")
    with pytest.raises(NotASceneError):
        open_capture(write_cube("DARKREF_a", counts))
    with pytest.raises(IncompleteError, match="no scene"):
        open_capture(tmp_path)
    write_cube("a", counts)
    write_cube("b", counts)
    with pytest.raises(InputError, match=r"2 scenes \(a\.hdr, b\.hdr\)"):
        open_capture(tmp_path)


def test_a_real_cube_ignores_a_stray_reference_of_another_camera(shared):
    assert not open_capture(shared / "cubes" / "grid.hdr").calibrated


@pytest.fixture
def rig_path(write_cube, counts, tmp_path):
    write_cube("nir/capture/x", counts, wavelength=[1000, 1100, 1200], fps=100)
    write_cube("nir/capture/DARKREF_x", flat(0))
    write_cube("nir/capture/WHITEREF_x", flat(255))
    fine = np.vstack([flat(0, samples=8), counts.repeat(2, 0).repeat(2, 2)])
    write_cube("rgb/x", fine.astype(np.uint8), fps=200)
    (tmp_path / "rig.toml").write_text(RIG)
    return tmp_path / "rig.toml"


def test_a_rig_opens_as_one_capture_of_reflectance(rig_path, counts):
    capture = open_capture(rig_path.parent)
    assert (capture.lines, capture.samples, capture.line_rate_hz) == (5, 4, 100)
    assert (capture.wavelength_nm.tolist(), capture.joins_nm) == (
        [450, 550, 650, 1000, 1100],
        (825,),
    )
    assert (capture.dark.max(), capture.white.min(), capture.files[-1]) == (0, 1, rig_path)
    assert_allclose(capture.rows(1, 9), counts[1:, [2, 1, 0, 0, 1]] / 255, atol=1e-6)
    assert capture.rows(5, 9).shape == (0, 5, 4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ranges_nm", "range", "cameras 1 range"),
        ("wavelength_nm", "#", "no wavelengths"),
        ("650, ", "", "needs 3 different wavelengths"),
        ('"nir"', '"gone"', "gone, which is not there"),
        ("9.5", "29.5", "line rates"),
        ("]]\n", "\n", "not TOML"),
    ],
)
def test_a_wrong_rig_file_is_refused(rig_path, old, new, message):
    rig_path.write_text(RIG.replace(old, new))
    with pytest.raises(InputError, match=message):
        open_capture(rig_path.parent)


def test_a_rig_may_leave_the_line_rates_to_its_markers(rig_path):
    rig_path.write_text("use_line_rates = false\n" + RIG.replace("9.5", "29.5"))
    assert np.isnan(open_capture(rig_path).rows(0, 5)[:, 0, 0]).tolist() == [0, 0, 1, 1, 1]
