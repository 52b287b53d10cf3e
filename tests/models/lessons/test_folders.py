import numpy as np
import pytest

from beltline.errors import InputError
from beltline.models.lessons.folders import examples_from_folders
from tests.raman import AXIS, spectrum


def export(path, axis=AXIS, readings=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, np.tile(np.c_[axis, spectrum("PP", 0, axis)], (readings, 1)), "%.2f")


@pytest.fixture
def folder(tmp_path):
    for name in ("HDPE/a.txt", "HDPE/b.txt", "PP/a.txt"):
        export(tmp_path / name)
    return tmp_path


def test_a_subfolder_is_a_class_and_a_file_is_a_sample(folder):
    export(folder / "hdpe /May/map.txt", readings=2)
    for litter in (".DS_Store", "PP/Thumbs.db", "PP/._a.txt"):
        (folder / litter).write_bytes(b"\0")
    examples = examples_from_folders(folder, "raman")
    assert examples.classes == ("HDPE", "PP")
    assert examples.labels.tolist() == [0, 0, 1, 0, 0]
    assert examples.groups.tolist() == [0, 1, 2, 3, 3]


def test_instruments_meet_on_the_range_that_they_share(folder):
    export(folder / "PP/other.txt", np.arange(2500, 699, -0.9))
    examples = examples_from_folders(folder, "raman")
    assert np.array_equal(examples.bands.axis, AXIS[AXIS >= 700])
    assert np.corrcoef(examples.spectra[[0, -1]])[0, 1] > 0.99


@pytest.mark.parametrize(
    ("name", "axis", "cause"),
    [
        ("loose.txt", AXIS, "loose.txt has no class"),
        ("PP/high.txt", AXIS + 1000, "high.txt starts at 1600"),
        ("PP/list.txt", np.array([620.0, 809, 1330, 1700]), "list.txt has 4 bands"),
        ("PP/gap.txt", np.r_[500:900:0.5, 1400:1900:0.5], "gap.txt: .* do not cover"),
    ],
)
def test_a_file_that_would_spoil_the_model_is_named(folder, name, axis, cause):
    export(folder / name, axis)
    with pytest.raises(InputError, match=cause):
        examples_from_folders(folder, "raman")


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no files"):
        examples_from_folders(tmp_path, "raman")
