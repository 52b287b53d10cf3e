import shutil
import tracemalloc
from datetime import UTC, datetime

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from spectral.io import envi

from beltline.errors import InputError
from beltline.formats.envi import IncompleteError, open_cube, totals
from beltline.formats.envi_header import read_header

UNTIDY = """ENVI
; lines = 99, as a comment says
Description = {Probe bei 20 °C
  samples = 77
  bands = 1 }

SAMPLES   = 4
Lines=5
bands = 3
sensor type =
Data Type = 12
INTERLEAVE = BIL
Wavelength Units = Nanometers
Wavelength = {
,1000
; a comment in a list
, 1100 ,
1200,
}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
def test_an_untidy_header_reads_as_usual(write_cube, counts, encoding):
    path = write_cube("x", counts)
    path.write_text(UNTIDY, encoding, newline="\r\n")
    cube = open_cube(path)
    assert_array_equal(cube.rows(0, 5), counts)
    assert cube.wavelength_nm.tolist() == [1000, 1100, 1200]
    assert "20 °C" in cube.header.entries["description"]


@pytest.mark.parametrize("interleave", ["bil", "bip", "bsq"])
@pytest.mark.parametrize("dtype", ["u1", "<u2", ">u2", ">i2", "<i4", "<u4", ">f4", "<f8"])
def test_every_layout_gives_the_same_cube(write_cube, counts, interleave, dtype):
    cube = open_cube(write_cube("x", counts.astype(dtype), interleave, offset=7))
    rows = cube.rows(1, 4)
    assert_array_equal(rows, counts[1:4])
    assert rows.flags.c_contiguous
    assert rows.dtype == (np.uint16 if dtype[-2:] in ("u1", "u2") else np.float32)
    assert_array_equal(cube.rows(3, 99), counts[3:])
    assert cube.rows(5, 9).shape == (0, 3, 4)


@pytest.mark.parametrize(
    ("name", "suffix"), [("x", ".raw"), ("x.raw", ""), ("v1.2", ""), ("x", ".IMG")]
)
def test_header_and_data_find_each_other(write_cube, counts, tmp_path, name, suffix):
    header = write_cube(name, counts, suffix=suffix)
    for path in (header, tmp_path / f"{name}{suffix}"):
        assert_array_equal(open_cube(path).rows(0, 5), counts)


def test_a_missing_half_lists_the_paths_tried(write_cube, counts, tmp_path):
    with pytest.raises(IncompleteError, match=r"x\.raw, x\.img"):
        open_cube(write_cube("x", counts, suffix=".other"))
    with pytest.raises(InputError, match=r"y\.raw\.hdr.*y\.hdr"):
        open_cube((tmp_path / "x.other").rename(tmp_path / "y.raw"))


@pytest.mark.parametrize("units", ["Micrometers", "um", "µm", "Unknown"])
def test_descending_micrometres_become_ascending_nanometres(write_cube, counts, units):
    path = write_cube("x", counts, wavelength=[1.7, 1.3, 1.1], wavelength_units=units)
    assert open_cube(path).wavelength_nm.tolist() == [1100, 1300, 1700]
    assert_array_equal(open_cube(path).rows(0, 5), counts[:, ::-1])


@pytest.mark.parametrize(
    ("dtype", "ignored"), [("u2", 65535), ("i2", -9999), ("f4", -3.4028235e38)]
)
def test_bad_bands_are_dropped_and_ignored_values_are_nan(write_cube, counts, dtype, ignored):
    stored, expected = counts.astype(dtype), counts.astype(float)
    stored[2, 0, 1], expected[2, 0, 1] = ignored, np.nan
    cube = open_cube(write_cube("x", stored, "bsq", bbl=[1, 0, 1], data_ignore_value=ignored))
    assert_array_equal(cube.rows(0, 5), expected[:, [0, 2]])
    assert (cube.wavelength_nm.tolist(), cube.has_wavelengths) == ([1, 3], False)


def test_short_data_is_incomplete_and_gives_both_sizes(write_cube, counts):
    path = write_cube("x", counts)
    cube = open_cube(path)
    cube.data_path.write_bytes(bytes(100))
    with pytest.raises(IncompleteError, match=r"100 bytes.*120"):
        open_cube(path)
    with pytest.raises(IncompleteError, match="shorter"):
        cube.rows(0, 5)


def test_a_header_cut_anywhere_never_crashes(write_cube, counts):
    path = write_cube("x", counts)
    for length in range(len(UNTIDY) - 2):
        path.write_text(UNTIDY[:length])
        try:
            assert open_cube(path).lines == 5
        except InputError as error:
            message = str(error)
            assert "x.hdr" in message


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"data_type": 6}, "'data type' must be one of"),
        ({"lines": "many"}, "'lines' must be a number"),
        ({"samples": -4}, "'samples' must be a whole number"),
        ({"samples": 10**9}, "limit"),
        ({"data_type": 1}, "120 bytes.*describes 60"),
        ({"byte_order": 2}, "0 or 1"),
        ({"wavelength": [1000, 1100]}, "3 bands, but 2 values"),
        ({"bbl": [0, 0, 0]}, "every band"),
        ({"file_compression": 1}, "compressed"),
    ],
)
def test_a_wrong_header_is_refused(write_cube, counts, entries, message):
    with pytest.raises(InputError, match=message):
        open_cube(write_cube("x", counts, **entries))


@pytest.mark.parametrize(
    ("entries", "hour"),
    [
        ({"acquisition_time": "2024-05-06T10:00:00+02:00"}, 8),
        (
            {
                "acquisition_date": "DATE(yyyy-mm-dd): 2024-05-06",
                "Start_Time": "UTC TIME: 09:00:00",
            },
            9,
        ),
        ({"acquisition_time": "2024-05-06T10:00:00"}, None),
    ],
)
def test_a_time_is_taken_only_with_its_clock(write_cube, counts, entries, hour):
    moment = read_header(write_cube("x", counts, **entries)).acquired_at
    assert moment == (hour and datetime(2024, 5, 6, hour, tzinfo=UTC))


def test_a_large_cube_is_read_in_little_memory(write_cube):
    path = write_cube("x", np.ones((1, 224, 640), np.uint16), lines=1000)
    with path.with_suffix(".raw").open("ab") as file:
        file.truncate(1000 * 224 * 640 * 2)
    tracemalloc.start()
    total, _ = totals(open_cube(path).rows, (1000, 224, 640))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (total == 1).all()
    assert peak < 30e6


@pytest.mark.parametrize("name", ["grid", "indian_pines/scene"])
def test_real_cubes_agree_with_spectral_python(shared, name):
    path = shared / "cubes" / f"{name}.hdr"
    assert_array_equal(open_cube(path).rows(0, 999), envi.open(path).open_memmap(interleave="bil"))


def test_every_real_header_opens(shared, tmp_path):
    for path in (shared / "cubes").glob("*.hdr"):
        cube = open_cube(path)
        assert cube.rows(0, 1).shape == (1, cube.stored_bands, cube.samples)
    for path in (shared / "envi_headers").glob("*.hdr"):
        with (tmp_path / path.stem).open("wb") as file:
            file.truncate(600_000_001)
        cube = open_cube(shutil.copy(path, tmp_path))
        assert cube.rows(0, 1).shape == (1, cube.stored_bands, cube.samples)
        assert 350 < cube.wavelength_nm[0] < cube.wavelength_nm[-1] < 2600
    specim = read_header(shared / "envi_headers" / "Joann_Fab_100Cotton.hdr")
    assert (specim.line_rate_hz, specim.acquired_at.hour) == (200.01, 20)
