"""Whatever happens to a file, its reader gives sound values or an InputError."""

import random
import struct
from contextlib import suppress
from importlib.resources import files

import numpy as np
import pytest

from beltline.errors import InputError
from beltline.formats.capture import open_capture
from beltline.formats.rig_file import RigFile
from beltline.formats.sheets import numbers, read_sheet, times
from beltline.formats.spectra import read_spectra
from beltline.schemas.plant import read_plant
from beltline.schemas.settings_file import read_toml
from tests.formats.test_spectra import AXIS, JCAMP, TABLE, VALUES, WIDE, export

ROUNDS = 150
PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"',;|.-=#{}[]\\09e\xff"),
    *(word.encode() for word in ("nan", "inf", "1e999", "9" * 30, "-1", "\u0663", "²", "\u2028")),
]
SHEET = 'pile;t;start\nP1;1.234,5;01.02.2024 06:00\n"P;2";0,5;2024-02-13T06:00+01:00\n'
RIG = '[[cameras]]\ncapture = "a"\nranges_nm = "black-plastics"\nmarkers = [[1, 2.5]]\n'


def wdf():
    def block(name, body):
        return struct.pack("<4sIQ", name, 0, 16 + len(body)) + body

    head = struct.pack("<44xIQQ", 12, 1, 1).ljust(160, b"\0")
    axis = struct.pack("<II", 1, 1) + np.float32(AXIS).tobytes()
    return (
        block(b"WDF1", head) + block(b"DATA", np.float32(VALUES).tobytes()) + block(b"XLST", axis)
    )


def damaged(content):
    """The same copies each time, with up to three stretches cut, replaced or repeated."""
    rng = random.Random(content)
    for _ in range(ROUNDS):
        copy = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            start = rng.randint(0, len(copy))
            stretch = slice(start, start + rng.choice([0, 1, 1, 3, 20, len(copy)]))
            copy[stretch] = rng.choice([b"", copy[stretch] * 2, *PIECES])
        yield copy


def spectra(path):
    found = read_spectra(path)
    assert (np.diff(found.axis) > 0).all()
    assert found.values.shape[1] == len(found.axis)
    assert np.isfinite(found.values).all()


def sheet(path):
    found = read_sheet(path, ["pile", "t", "start"])
    assert np.isfinite(numbers(found, "t")).all()
    assert times(found, "start", "Europe/Vienna").notna().all()


def capture(path):
    found = open_capture(path)
    assert found.rows(0, 1).shape == (1, len(found.wavelength_nm), found.samples)
    assert (np.diff(found.wavelength_nm) > 0).all()


def survives(reader, path, content):
    path.write_bytes(content)
    reader(path)
    for copy in damaged(content):
        path.write_bytes(copy)
        with suppress(InputError):
            reader(path)


SAMPLES = {
    "plain export": (spectra, export()),
    "export": (spectra, export("{n};{x};{y}", "Laser;785\nPixel;Shift;Processed\n", "End")),
    "table": (spectra, TABLE),
    "totals": (spectra, WIDE + "Total,6,6,6,6,6\n"),
    "JCAMP": (spectra, JCAMP.format("500A0K%\n300A2%l")),
    "WDF": (spectra, wdf()),
    "sheet": (sheet, SHEET),
    "rig": (lambda path: read_toml(path, RigFile), RIG),
    "plant": (read_plant, files("beltline.schemas").joinpath("plant.example.toml").read_bytes()),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused(tmp_path, name):
    reader, content = SAMPLES[name]
    survives(reader, tmp_path / "x", content.encode() if isinstance(content, str) else content)


def test_a_damaged_header_is_read_or_refused(write_cube, counts):
    entries = {"wavelength": [3, 2, 1], "bbl": [1, 0, 1], "data_ignore_value": 7, "fps": 50}
    path = write_cube("x", counts, offset=8, reflectance_scale_factor=100, **entries)
    survives(capture, path, path.read_bytes())


@pytest.mark.parametrize("place", range(len(AXIS)))
@pytest.mark.parametrize("garble", ["x{}", "{}x", "#REF!"])
def test_no_garbled_reading_is_dropped_in_silence(tmp_path, place, garble):
    for reading in (AXIS[place], VALUES[place]):
        cells = export("{x}\t{y}\t").replace("\n", "\n\t")
        text = f"\t{cells}".replace(f"\t{reading}\t", f"\t{garble.format(reading)}\t")
        (tmp_path / "x").write_text("\n".join(map(str.strip, text.splitlines())))
        with pytest.raises(InputError):
            read_spectra(tmp_path / "x")
