import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageColor
from spectral.io import envi

from beltline.errors import InputError
from beltline.formats.colours import colours
from beltline.formats.labels import classification_image, read_labels

IMAGE = np.array([[0, 1, 1], [2, 0, 0]], np.uint8)


def test_a_classification_reads_back_here_and_in_spectral_python(tmp_path):
    path = tmp_path / "pixels.hdr"
    classification_image(path, 2, 3, ["PP", "light rust", "PS"])[:] = IMAGE
    image, names = read_labels(path)
    assert_array_equal(image, IMAGE)
    assert names == {1: "PP", 2: "light rust"}
    theirs = envi.open(path)
    assert_array_equal(theirs.read_band(0), IMAGE)
    shade = tuple(map(int, theirs.metadata["class lookup"][3:6]))
    assert shade == ImageColor.getrgb(colours(["PP"])["PP"])


def test_hostile_names_stay_names(tmp_path):
    path = tmp_path / "pixels.hdr"
    classification_image(path, 2, 3, ["a, b}\nlines = 9", "; Grün {"])[:] = IMAGE
    assert read_labels(path)[1] == {1: "a_ b_ lines = 9", 2: "; Grün _"}


def test_more_than_255_classes_fit(tmp_path):
    classification_image(tmp_path / "x.hdr", 1, 1, [f"c{n}" for n in range(300)])[:] = 300
    assert read_labels(tmp_path / "x.hdr")[1] == {300: "c299"}


@pytest.mark.parametrize("mode", ["L", "P", "I;16", "LA", "RGB", "RGBA"])
def test_a_png_names_its_classes_by_number(tmp_path, mode):
    Image.fromarray(IMAGE).convert(mode).save(tmp_path / "x.png")
    image, names = read_labels(tmp_path / "x.png")
    assert_array_equal(image, IMAGE)
    assert names == {1: "1", 2: "2"}


def test_what_is_not_a_label_image_is_refused(tmp_path, write_cube, counts):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "colour.png")
    Image.new("L", (2, 2)).save(tmp_path / "lossy.png", "JPEG")
    for path, message in {
        tmp_path / "colour.png": "in colour",
        tmp_path / "lossy.png": "PNG works",
        write_cube("scene", counts): "3 bands",
        write_cube("shares", np.full((2, 1, 2), 0.5, np.float32)): "whole numbers",
    }.items():
        with pytest.raises(InputError, match=message):
            read_labels(path)
