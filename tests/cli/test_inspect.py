import json

import numpy as np
import pytest
from click.testing import CliRunner
from spectral.io import envi

from beltline.cli import main


def inspect(*arguments):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)])


@pytest.mark.parametrize("name", ["x.hdr", "x.img", "."])
def test_a_cube_gives_its_mean_spectrum_as_stored(tmp_path, name):
    cube = np.array([[[-1, 10, 200], [-1, 30, -1]]], np.int16)
    header = {"wavelength": [3, 2, 1], "data ignore value": -1, "reflectance scale factor": 100}
    envi.save_image(str(tmp_path / "x.hdr"), cube, metadata=header)
    found = json.loads(inspect(tmp_path / name, "--json").stdout)
    assert (found["lines"], found["samples"], found["missing_readings"]) == (1, 2, 3)
    assert (found["axis"], found["values"]) == ([1000, 2000, 3000], [200, 20, None])
    assert "axis: 1000 to 3000" in inspect(tmp_path / name).stdout


def test_a_table_gives_its_mean_and_its_labels(tmp_path):
    (tmp_path / "x.csv").write_text("material,3,2,1\nPP,1,2,3\n\x1b[2Jpe,3,4,5\n")
    found = json.loads(inspect(tmp_path / "x.csv", "--json").stdout)
    assert (found["axis"], found["values"], found["spectra"]) == ([1, 2, 3], [4, 3, 2], 2)
    assert r"material: '\x1b[2Jpe', PP" in inspect(tmp_path / "x.csv").stdout


def test_a_wavenumber_axis_is_shown_as_such(shared):
    found = json.loads(inspect(shared / "cubes" / "example2.hdr", "--json").stdout)
    assert (found["unit"], found["axis"][0], len(found["values"])) == ("cm-1", 649.9, 1738)


def test_another_format_is_bad_input(tmp_path):
    (tmp_path / "x.spc").write_bytes(b"\xff\xd8\xff\xe0\0\x10JFIF\0")
    result = inspect(tmp_path / "x.spc", "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "JCAMP-DX" in result.stderr
