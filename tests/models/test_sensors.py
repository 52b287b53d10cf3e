import numpy as np
import pytest

from beltline.errors import InputError
from beltline.models.sensors import sensor_of


def export(path, first):
    axis = np.arange(first, 1800.0)
    np.savetxt(path, np.c_[axis, np.sin(axis)], "%.3f")
    return path


def test_an_axis_with_no_unit_names_its_sensor_or_asks_for_it(tmp_path):
    assert sensor_of(export(tmp_path / "a.txt", 200)) == "raman"
    assert sensor_of(export(tmp_path / "b.txt", 950)) == "nir"
    with pytest.raises(InputError, match="--sensor"):
        sensor_of(export(tmp_path / "c.txt", 750))
