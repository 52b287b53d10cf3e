"""Tables with one spectrum a row, whose bands are the columns with numeric names."""

import io
import re
import warnings
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from beltline.errors import InputError
from beltline.formats.cells import decimal_marks, numbers
from beltline.formats.formulas import unguard
from beltline.formats.layout import NUMBER, PROBED_CHARACTERS, find_header, split
from beltline.formats.readings import Readings, unit_of
from beltline.formats.sheets import column_names

BAND = re.compile(rf"({NUMBER.pattern})\s*(nm|cm-1|cm⁻¹)?", re.IGNORECASE)
FEWEST_BANDS = 3
FEWEST_BARE_BANDS = 5  # fewer, with no name beside them, are the first row of an export
MOST_COLUMNS = 50_000
SPARE_COLUMNS = 16  # spreadsheets save empty ones after the last


def read(path: Path, text: str) -> Readings | None:
    """None if the text is not such a table."""
    separator, header = find_header(path, text)
    matches = [BAND.fullmatch(name.strip()) for name in header[1]]
    bands = {place: match for place, match in enumerate(matches) if match}
    axis = np.array([match[1].replace(",", ".") for match in bands.values()], float)
    if not _names_bands(axis, [n for n, m in zip(header[1], matches, strict=True) if not m]):
        return None
    if len(matches) > MOST_COLUMNS:
        raise InputError(f"{path} has more than {MOST_COLUMNS:,} columns, the limit for spectra.")
    names = column_names(path, header)
    table = _parse(path, text, separator, header[0], [bool(match) for match in matches])
    table.attrs = {"path": str(path), "separator": separator}
    table.columns = pd.Index(names)

    values = table.iloc[:, list(bands)]
    for name in values.select_dtypes(exclude="number"):
        values[name] = numbers(values[[name]].fillna("").astype(str).map(str.strip), str(name))
    array = values.to_numpy(float)
    if not (finite := np.isfinite(array)).all():
        row, band = np.unravel_index(finite.argmin(), finite.shape)
        raise InputError(
            f"{path}, row {table.index[row]}, column {values.columns[band]}: expected a number, "
            "found none. Fill the cell in, or remove its row or column."
        )
    others = [name for place, name in enumerate(names) if name and place not in bands]
    unit = unit_of(next(iter(bands.values()))[2] or "")
    return Readings(axis, array, unit, columns=table[others].map(unguard).astype(str))


def _names_bands(axis: np.ndarray, others: list[str]) -> bool:
    if any(name.strip() for name in others):
        return len(axis) >= FEWEST_BANDS
    steps = np.diff(axis)
    return len(axis) >= FEWEST_BARE_BANDS and bool((steps >= 0).all() or (steps <= 0).all())


def _parse(
    path: Path, text: str, separator: str, header_row: int, is_band: list[bool]
) -> pd.DataFrame:
    """The rows below the header, by their numbers. Bands that are plainly numbers are floats."""
    rows = islice(split(path, text[:PROBED_CHARACTERS], separator), 20)
    probe = [cell.strip() for number, cells in rows if number > header_row for cell in cells]
    width = len(is_band)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            warnings.simplefilter("error", pd.errors.ParserWarning)  # of cells that it would drop
            table = pd.read_csv(
                io.BytesIO(text.encode()),
                sep=r"\s+" if separator == " " else separator,
                decimal="," if decimal_marks(probe) == {","} else ".",
                skiprows=header_row,
                names=range(width + SPARE_COLUMNS),
                index_col=False,
                dtype={place: str for place, band in enumerate(is_band) if not band},
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise InputError(f"{path} has a row that does not fit its header. {error}") from None
    table.index += header_row + 1
    if (spilt := table.iloc[:, width:].notna().any(axis=1)).any():
        raise InputError(
            f"{path}, row {spilt.idxmax()}: more cells than the {width} columns that row "
            f"{header_row} names. Name every column, and quote any cell that holds {separator!r}."
        )
    table = table.iloc[:, :width].dropna(how="all").copy()
    return table.fillna({place: "" for place, band in enumerate(is_band) if not band})
