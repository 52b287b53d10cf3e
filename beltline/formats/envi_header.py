"""The text half of an ENVI file.

Spectral Python's parser is not used: it stops at a BOM or a Latin-1 comment, and warns of capitals.
"""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from beltline.errors import InputError
from beltline.spectra.arrays import Floats
from beltline.text import decode, read_bytes

LIMIT_MIB = 4
ENTRY = re.compile(r"^([^=\n]*)=(?:\s*\{([^}]*)(\}?)|(.*))", re.MULTILINE)
COMMENT = re.compile(r"^[ \t]*;.*", re.MULTILINE)
# Nanometres in each unit, by the start of its name.
UNITS_NM = {"nm": 1, "nano": 1, "um": 1e3, "μm": 1e3, "micr": 1e3, "mm": 1e6, "milli": 1e6}
UNITS_NM |= {"angs": 0.1}
LONGEST_UM = 30  # an axis with no unit that ends below this is in micrometres


class IncompleteError(InputError):
    """Part of a capture is not there. If it is still being written, trying again will help."""


@dataclass(frozen=True)
class Header:
    path: Path
    entries: dict[str, str]  # by key in lower case; none is empty

    def text(self, key: str) -> str:
        return self.entries.get(key, "").casefold()

    def items(self, key: str) -> list[str]:
        return [item.strip() for item in self.entries.get(key, "").split(",") if item.strip()]

    def numbers(self, key: str) -> Floats:
        try:
            return np.array(self.entries.get(key, "").replace(",", " ").split(), float)
        except ValueError as error:
            raise InputError(f"{self.path}: '{key}' must hold numbers ({error}).") from None

    def number(self, key: str) -> float | None:
        if key not in self.entries:
            return None
        try:
            return float(self.entries[key].partition(";")[0].replace(",", "."))
        except ValueError:
            raise self.wrong(key, "a number") from None

    def count(self, key: str, least: int = 1, default: int | None = None) -> int:
        value = self.number(key)
        if value is None and default is not None:
            return default
        if value is None:
            raise IncompleteError(f"{self.path} has no '{key}', which an ENVI header needs.")
        if not value.is_integer() or value < least:
            raise self.wrong(key, f"a whole number from {least}")
        return int(value)

    def per_band(self, key: str) -> Floats | None:
        values, bands = self.numbers(key), self.count("bands")
        if len(values) not in (0, bands):
            raise InputError(f"{self.path} has {bands} bands, but {len(values)} values of '{key}'.")
        return values if len(values) else None

    def wrong(self, key: str, expected: str) -> InputError:
        return InputError(
            f"{self.path}: '{key}' must be {expected}, not {self.entries[key]!r:.60}."
        )

    @property
    def is_classification(self) -> bool:
        return "classification" in self.text("file type")

    @property
    def in_wavenumbers(self) -> bool:
        unit = self.text("wavelength units") or self.text("z plot titles")
        return unit.startswith(("wavenumber", "cm-1", "1/cm"))

    @property
    def wavelength_nm(self) -> Floats | None:
        """In the order of the stored bands."""
        axis, unit = self.per_band("wavelength"), self.text("wavelength units")
        if axis is None or unit == "index" or not axis.any():
            return None
        if not (np.isfinite(axis) & (axis > 0)).all():
            raise self.wrong("wavelength", "a list of positive numbers")
        if self.in_wavenumbers:
            return 1e7 / axis
        guess = 1e3 if axis.max() < LONGEST_UM else 1
        factor = next((nm for name, nm in UNITS_NM.items() if unit.startswith(name)), guess)
        return np.round(axis * factor, 6)

    @property
    def scale(self) -> float | None:
        """The stored value that stands for a reflectance of 1."""
        scale = self.number("reflectance scale factor")
        if scale is not None and not 0 < scale < math.inf:
            raise self.wrong("reflectance scale factor", "above 0")
        return scale

    @property
    def line_rate_hz(self) -> float | None:
        rate = self.number("fps") or self.number("framerate")
        return rate if rate and 0 < rate < math.inf else None

    @property
    def acquired_at(self) -> datetime | None:
        """In UTC, and only where the header says which clock it means."""
        day = re.search(r"\d{4}-\d\d-\d\d", self.text("acquisition date"))
        clock = re.fullmatch(r"utc time:\s*([\d:.]+)", self.text("start time"))  # Specim's Lumo
        stamp = f"{day[0]}T{clock[1]}Z" if day and clock else self.text("acquisition time").upper()
        try:
            moment = datetime.fromisoformat(stamp)
            return moment.astimezone(UTC) if moment.tzinfo else None
        except (ValueError, OverflowError):
            return None


def read_header(path: Path) -> Header:
    text = "\n".join((decode(read_bytes(path, LIMIT_MIB)) or "").splitlines())
    if not text.lstrip().upper().startswith("ENVI"):
        kind = InputError if path.stat().st_size > len("ENVI") else IncompleteError
        raise kind(f"{path} is not an ENVI header: its first line must be 'ENVI'.")
    entries = {}
    for entry in ENTRY.finditer(COMMENT.sub("", text)):
        key = " ".join(entry[1].lower().split())
        if entry[3] == "":
            raise IncompleteError(f"{path} ends inside '{key}': its closing brace is missing.")
        if value := (entry[2] or entry[4] or "").strip():
            entries[key] = value
    return Header(path, entries)
