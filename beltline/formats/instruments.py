"""Instruments' own formats, told by their content: JCAMP-DX, Galactic SPC and Renishaw WDF."""

import contextlib
import io
import logging
import re
import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np

from beltline.errors import InputError
from beltline.formats.readings import Readings, Unit, unit_of
from beltline.text import decode

MOST_POINTS = 2**20
WDF_UNITS: dict[int, Unit] = {1: "cm-1", 3: "nm"}

logging.getLogger("spc_io").setLevel(logging.ERROR)  # it warns of dates and padding


def read(path: Path, content: bytes) -> Readings | None:
    """None if the content is in none of these formats."""
    for name, (beginning, reader) in FORMATS.items():
        if beginning.match(content, 0, 64):
            try:
                return reader(content)
            except Exception as error:  # on a damaged file, the libraries raise whatever comes
                raise InputError(
                    f"Cannot read {path} as {name}: {error}. Export it again, or as text."
                ) from None
    return None


def _jcamp(content: bytes) -> Readings:
    import jcamp

    text = decode(content) or ""
    if any(float(n) > MOST_POINTS for n in re.findall(r"(?i)##npoints *= *(\d+)", text)):
        raise ValueError(f"it has more than {MOST_POINTS:,} points")
    if "##END" not in text.upper():
        raise ValueError("it ends before ##END")
    with contextlib.redirect_stdout(io.StringIO()) as complaints:
        block = jcamp.read([line.partition("$$")[0].strip() for line in text.splitlines()])
    spectra = [b for b in (block, *block.get("children", ())) if "xydata" in b or "xypoints" in b]
    if len(spectra) != 1:
        raise ValueError(f"it holds {len(spectra)} full spectra, not one (a peak table is none)")
    block = spectra[0]
    if len(block["x"]) != len(block["y"]) or "Y-Check" in complaints.getvalue():
        raise ValueError(f"its data fail their own check. {complaints.getvalue()[-100:].strip()}")
    units = str(block.get("xunits", ""))
    if units.lower().startswith("microm"):
        return Readings(block["x"] * 1000, block["y"][None], "nm")
    return Readings(block["x"], block["y"][None], unit_of(units))


def _spc(content: bytes) -> Readings:
    from spc_io import SPC

    points, spectra = struct.unpack_from("<4xI16xI", content)
    if max(points, spectra) > len(content):
        raise ValueError("it is shorter than its header says")
    file = SPC.from_bytes_io(io.BytesIO(content))
    axis = np.array(file[0].xarray, float)
    if not all(np.array_equal(spectrum.xarray, axis) for spectrum in file):
        raise ValueError("its spectra have different axes")
    values = np.array([spectrum.yarray for spectrum in file], float)
    units: dict[int, tuple[float, Unit]] = {
        1: (1, "cm-1"), 2: (1000, "nm"), 3: (1, "nm"), 13: (1, "cm-1"),
    }  # fmt: skip
    factor, unit = units.get(content[28], (1, None))
    return Readings(axis * factor, values, unit)


def _wdf(content: bytes) -> Readings:
    """Read here because renishawWiRE never returns from a file that was padded with zeros."""
    blocks, start = {}, 0
    while start + 16 <= len(content):
        name, _, size = struct.unpack_from("<4sIQ", content, start)
        if size < 16:
            break
        blocks[name] = memoryview(content)[start + 16 : start + size]
        start += size
    if not {b"DATA", b"XLST"} <= blocks.keys():
        raise ValueError("it ends before its spectra and their axis")
    points, _, count = struct.unpack_from("<IQQ", content, 60)
    (laser_cm1,) = struct.unpack_from("<f", content, 156)
    _, unit = struct.unpack_from("<II", blocks[b"XLST"])
    axis = np.frombuffer(blocks[b"XLST"], "<f4", points, offset=8)
    values = np.frombuffer(blocks[b"DATA"], "<f4", count * points).reshape(count, points)
    laser_nm = 1e7 / laser_cm1 if laser_cm1 > 0 else None
    return Readings(axis.astype(float), values.astype(float), WDF_UNITS.get(unit), laser_nm)


FORMATS: dict[str, tuple[re.Pattern[bytes], Callable[[bytes], Readings]]] = {
    "JCAMP-DX": (re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*##(?:TITLE|JCAMP)|\xff\xfe#\0#\0"), _jcamp),
    "Galactic SPC": (re.compile(rb"(?s)(?!PK\x03\x04).K[\x00-\x0e].{4}\x00"), _spc),  # no ZIP
    "Renishaw WDF": (re.compile(rb"WDF1"), _wdf),
}
