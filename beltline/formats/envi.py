"""ENVI cubes, read a few lines at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import Any

import numpy as np

from beltline.errors import InputError
from beltline.formats.envi_header import Header, IncompleteError, read_header
from beltline.spectra.arrays import Array, Floats, Integers

__all__ = ["Cube", "IncompleteError", "find_header", "open_cube", "totals"]

DATA_TYPES = {1: "u1", 2: "i2", 3: "i4", 4: "f4", 5: "f8", 12: "u2", 13: "u4", 14: "i8", 15: "u8"}
INTERLEAVES = ("bil", "bip", "bsq")
DATA_SUFFIXES = ("", ".raw", ".img", ".dat", ".bil", ".bip", ".bsq", ".bin", ".hyspex", ".cube")
MOST_VALUES_A_LINE = 2**26  # an FX17 has 143,360
BLOCK_VALUES = 2**22


@dataclass(frozen=True, eq=False)
class Cube:
    header: Header
    data_path: Path
    lines: int
    samples: int
    stored_bands: int
    dtype: np.dtype[Any]
    interleave: str
    offset: int
    kept: Integers  # the good ones of the stored bands, by ascending wavelength
    wavelength_nm: Floats  # of those; band numbers from 1 where the header gives none
    has_wavelengths: bool
    ignore_value: float | None

    @property
    def files(self) -> tuple[Path, Path]:
        return self.data_path, self.header.path

    def stored(self, start: int, stop: int) -> Array:
        """Lines as (rows, bands, samples), with the file's own type and bands."""
        start = min(max(start, 0), self.lines)
        count = max(min(stop, self.lines) - start, 0)
        bands, samples = self.stored_bands, self.samples
        # Not memory-mapped: mapped pages stay resident, and a shrinking file kills the process.
        with self.data_path.open("rb") as file:
            if self.interleave == "bsq":
                planes = np.empty((bands, count, samples), self.dtype)
                for band, plane in enumerate(planes):
                    self._fill(plane, file, (band * self.lines + start) * samples)
                return planes.transpose(1, 0, 2)
            rows = np.empty((count, bands, samples), self.dtype)
            self._fill(rows, file, start * bands * samples)
        return rows if self.interleave == "bil" else rows.reshape(count, samples, bands).mT

    def rows(self, start: int, stop: int) -> Array:
        """Lines as contiguous (rows, bands, samples) of uint16 or float32. NaN is no reading."""
        stored = self.stored(start, stop)
        if not np.array_equal(self.kept, np.arange(self.stored_bands)):
            stored = stored[:, self.kept]
        if self.ignore_value is None:
            fits = np.can_cast(self.dtype, np.uint16)
            return np.ascontiguousarray(stored, np.uint16 if fits else np.float32)
        with np.errstate(over="ignore"):  # the ignore value is often the largest float
            ignored = stored == self.ignore_value
            rows = np.ascontiguousarray(stored, np.float32)
        rows[ignored] = np.nan
        return rows

    def _fill(self, array: Array, file: BufferedReader, first_value: int) -> None:
        file.seek(self.offset + first_value * self.dtype.itemsize)
        if file.readinto(array.data) < array.nbytes:
            raise IncompleteError(f"{self.data_path} has become shorter since it was opened.")


def open_cube(path: Path | str) -> Cube:
    """Open a cube by its header or its data file."""
    path = Path(path)
    header_path = find_header(path)
    if header_path is None:
        tried = ", ".join(dict.fromkeys(map(str, _header_paths(path))))
        raise InputError(f"Found no ENVI header for {path}. Tried {tried}.")
    header = read_header(header_path)
    lines, samples, bands = (header.count(key) for key in ("lines", "samples", "bands"))
    if samples * bands > MOST_VALUES_A_LINE:
        raise InputError(
            f"{header_path} has {samples} samples of {bands} bands. "
            f"The limit is {MOST_VALUES_A_LINE:,} values a line."
        )
    if header.number("file compression"):
        raise InputError(f"The data of {header_path} is compressed. Save it without compression.")
    dtype, offset = _dtype(header), header.count("header offset", least=0, default=0)
    interleave, (kept, wavelength_nm) = _interleave(header), _good_bands(header)
    data_path = _find_data(header_path) if path == header_path else path
    _check_size(data_path, header, offset, samples * bands * dtype.itemsize)
    return Cube(
        header=header,
        data_path=data_path,
        lines=lines,
        samples=samples,
        stored_bands=bands,
        dtype=dtype,
        interleave=interleave,
        offset=offset,
        kept=kept,
        wavelength_nm=kept + 1.0 if wavelength_nm is None else wavelength_nm,
        has_wavelengths=wavelength_nm is not None,
        ignore_value=header.number("data ignore value"),
    )


def totals(
    rows: Callable[[int, int], Array], shape: tuple[int, int, int]
) -> tuple[Floats, Integers]:
    """Over all lines of (lines, bands, samples), each cell's sum and number of finite readings."""
    total, count = np.zeros(shape[1:]), np.zeros(shape[1:], np.int64)
    step = min(max(BLOCK_VALUES // total.size, 1), 2**16)
    for start in range(0, shape[0], step):
        block = rows(start, start + step)
        if block.dtype == np.uint16:
            total += block.sum(0, np.uint32)
            count += len(block)
        else:
            finite = np.isfinite(block)
            total += block.sum(0, np.float64, where=finite)
            count += finite.sum(0)
    return total, count


def find_header(path: Path) -> Path | None:
    """The header that a file is or has."""
    return next(filter(Path.is_file, _header_paths(path)), None) if path.is_file() else None


def _header_paths(path: Path) -> list[Path]:
    if path.suffix.lower() == ".hdr" or not path.is_file():
        return [path]
    return [
        Path(f"{stem}.{end}") for stem in (path, path.with_suffix("")) for end in ("hdr", "HDR")
    ]


def _find_data(header_path: Path) -> Path:
    stem = header_path.with_suffix("")
    for suffix in DATA_SUFFIXES:
        for candidate in (Path(f"{stem}{suffix}"), Path(f"{stem}{suffix.upper()}")):
            if candidate.is_file():
                return candidate
    tried = ", ".join(stem.name + suffix for suffix in DATA_SUFFIXES)
    raise IncompleteError(f"Found no data for {header_path}. Beside it, tried {tried}.")


def _check_size(data_path: Path, header: Header, offset: int, line_bytes: int) -> None:
    needed, found = offset + header.count("lines") * line_bytes, data_path.stat().st_size
    # Some makers add a trailer, but whole lines more mean that the header is behind, or wrong.
    if found < needed or (found > needed and (found - needed) % line_bytes == 0):
        raise IncompleteError(
            f"{data_path} has {found} bytes, but {header.path.name} describes {needed}. Unless it "
            "is still being written, copy it again, or correct the header's sizes and data type."
        )


def _dtype(header: Header) -> np.dtype[Any]:
    code, order = header.count("data type"), header.count("byte order", least=0, default=0)
    if code not in DATA_TYPES:
        raise header.wrong("data type", f"one of {', '.join(map(str, DATA_TYPES))}")
    if order > 1:
        raise header.wrong("byte order", "0 or 1")
    return np.dtype("<>"[order] + DATA_TYPES[code])


def _interleave(header: Header) -> str:
    interleave = header.text("interleave")[:3] or ("bil" if header.count("bands") == 1 else "")
    if interleave not in INTERLEAVES:
        raise InputError(
            f"{header.path}: 'interleave' must be bil, bip or bsq, not {interleave!r}."
        )
    return interleave


def _good_bands(header: Header) -> tuple[Integers, Floats | None]:
    flags, wavelength_nm = header.per_band("bbl"), header.wavelength_nm
    good = np.arange(header.count("bands")) if flags is None else np.flatnonzero(flags)
    if not len(good):
        raise InputError(f"{header.path}: 'bbl' marks every band as bad. Good bands have a 1.")
    if wavelength_nm is None:
        return good, None
    ascending, first = np.unique(wavelength_nm[good], return_index=True)
    return good[first], ascending
