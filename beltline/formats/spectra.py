"""Spectra, from a table or from an instrument's export."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from beltline.errors import InputError
from beltline.formats import exports, instruments, spectra_table
from beltline.formats.layout import fold, table_text
from beltline.formats.readings import Readings, Unit
from beltline.spectra.arrays import Floats
from beltline.text import read_bytes

LIMIT_MIB = 1024
FORMATS = (
    "a CSV or xlsx table with one spectrum a row, text with columns of shift and intensity, "
    "JCAMP-DX, Galactic SPC and Renishaw WDF"
)
LASERS_NM = (200, 2000)
SHIFTS_CM1 = (-1000, 5500)  # the most that a Raman spectrometer covers


@dataclass(frozen=True, eq=False)
class Spectra:
    axis: Floats  # ascending
    values: Floats  # (spectra, bands), all finite
    unit: Unit | None = None  # of the axis, where the file gives it
    _columns: pd.DataFrame | None = None  # an empty frame takes as long to make as a file to read

    @property
    def columns(self) -> pd.DataFrame:
        """The other columns, as a sheet. An instrument's export has none."""
        return pd.DataFrame() if self._columns is None else self._columns


def read_spectra(path: Path | str, laser_nm: float | None = None) -> Spectra:
    """Read spectra. Nanometres become Raman shift if `laser_nm`, or the file, gives the laser."""
    path = path if isinstance(path, Path) else Path(path)
    found = _read(path)
    axis, values = _in_order(path, found.axis, found.values)
    if len(axis) < 2 or not len(values):
        raise InputError(f"{path} holds no spectrum. These formats work: {FORMATS}.")
    axis, unit = _to_shift(path, axis, found.unit, laser_nm or found.laser_nm)
    return Spectra(axis, np.ascontiguousarray(values), unit, found.columns)


def read_raman(path: Path | str, laser_nm: float | None = None) -> Spectra:
    """As `read_spectra`, but an axis that stays in nanometres is refused."""
    spectra = read_spectra(path, laser_nm)
    if spectra.unit == "nm":
        raise InputError(
            f"The axis of {path} is in nanometres, and the file does not name its laser. "
            "Give the laser's wavelength (laser-nm), or export Raman shift in cm-1."
        )
    return spectra


def merge_labels(labels: Iterable[str]) -> list[str]:
    """Give labels that differ only by case or spaces their commonest spelling."""
    tidy = [" ".join(label.split()) for label in labels]
    counts = Counter(tidy)
    # On a tie capitals win, so that the order of rows does not matter.
    by_rank = sorted(counts, key=lambda label: (-counts[label], label))
    spelling = {fold(label): label for label in reversed(by_rank)}
    return [spelling[fold(label)] for label in tidy]


def _read(path: Path) -> Readings:
    content = read_bytes(path, LIMIT_MIB)
    if found := instruments.read(path, content) or exports.read_plain(content):
        return found
    text = table_text(path, content, FORMATS)
    del content  # a table may take gigabytes
    found = spectra_table.read(path, text) or exports.read(path, text)
    return found or Readings(np.empty(0), np.empty((0, 0)))


def _in_order(path: Path, axis: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The bands that have a reading in every spectrum, ascending."""
    measured = np.isfinite(axis) & np.isfinite(values).all(0)
    if measured.all() and (axis[1:] > axis[:-1]).all():
        return np.ascontiguousarray(axis), values
    bands = np.flatnonzero(measured)
    ascending, first = np.unique(axis[bands], return_index=True)
    if len(ascending) < 0.99 * len(bands):  # stitched exposures may share a few points
        raise InputError(
            f"The axis of {path} has {axis[np.delete(bands, first)[0]]:g} more than once. Expected "
            "each value once: is it two spectra in one, or saved with too few decimals?"
        )
    return ascending, values[:, bands[first]]


def _to_shift(
    path: Path, axis: Floats, unit: Unit | None, laser_nm: float | None
) -> tuple[Floats, Unit | None]:
    if laser_nm is None or unit == "cm-1":
        return axis, unit
    if not LASERS_NM[0] <= laser_nm <= LASERS_NM[1]:
        raise InputError(
            f"{path}: expected a laser's wavelength in nm, such as 785, not {laser_nm}."
        )
    shift = 1e7 / laser_nm - 1e7 / np.maximum(axis, 1)
    if SHIFTS_CM1[0] <= shift[0] and shift[-1] <= SHIFTS_CM1[1]:
        return shift, "cm-1"
    if unit == "nm":
        raise InputError(
            f"{path} runs from {axis[0]:g} to {axis[-1]:g} nm, where a laser of {laser_nm:g} nm "
            "gives no Raman spectrum. Check the laser's wavelength."
        )
    return axis, unit  # it cannot be nanometres
