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
from beltline.formats.layout import (
    MOST_ROWS,
    NUMBER,
    PROBED_CHARACTERS,
    SPREADSHEET_ERROR,
    Row,
    count_rows,
    find_header,
    holds_number_near,
    split,
)
from beltline.formats.readings import Readings, unit_of
from beltline.formats.sheets import column_names

BAND = re.compile(rf"({NUMBER.pattern})\s*(nm|cm-1|cm⁻¹)?", re.IGNORECASE)
TOTALS = re.compile(r"(?:grand )?total|sum|mean|average", re.IGNORECASE)
NO_NAME = re.compile(rf"|#?n/?a|nan|inf|{SPREADSHEET_ERROR.pattern}", re.IGNORECASE)
FEWEST_BANDS = 3
FEWEST_BARE_BANDS = 5  # fewer, with no name beside them, are the first row of an export
MOST_COLUMNS = 50_000
MOST_CELLS = 200_000_000
SPARE_COLUMNS = 16  # spreadsheets save empty ones after the last


def read(path: Path, text: str) -> Readings | None:
    """None if the text is not such a table."""
    separator, header = find_header(path, text)
    matches = [BAND.fullmatch(name.strip()) for name in header[1]]
    bands = {place: match for place, match in enumerate(matches) if match}
    axis = np.array([match[1].replace(",", ".") for match in bands.values()], float)
    others = [name for place, name in enumerate(header[1]) if place not in bands and name.strip()]
    if not _names_bands(axis, others):
        return None
    if len(matches) > MOST_COLUMNS:
        raise InputError(f"{path} has more than {MOST_COLUMNS:,} columns, the limit for spectra.")
    head = text[:PROBED_CHARACTERS]
    below = list(islice((row for row in split(path, head, separator) if row[0] > header[0]), 20))
    probe = [cell.strip() for _, row in below for place, cell in enumerate(row) if place in bands]
    if not probe or sum(map(bool, map(NUMBER.fullmatch, probe))) < len(below) * len(bands) / 2:
        return None  # it was a line of an export's preamble
    _refuse_garbled_band(path, header, dict(zip(bands, axis.tolist(), strict=True)), below)
    text = text.rstrip()
    # An empty row takes as much memory as a full one, and nothing in the file.
    if (rows := count_rows(text)) > min(MOST_ROWS, MOST_CELLS // len(matches)):
        raise InputError(
            f"{path} has {rows:,} rows, with the empty ones, of {len(matches):,} columns. "
            f"The limit for spectra is {MOST_ROWS:,} rows and {MOST_CELLS:,} cells."
        )
    names, marks = column_names(path, header), decimal_marks(probe)
    table = _parse(path, text, separator, marks, below[0][0], [bool(match) for match in matches])
    table.attrs = {"path": str(path), "separator": separator, "decimal_marks": marks}
    table.columns = pd.Index(names)

    if _ends_in_totals(table, min(bands)):
        table = table.iloc[:-1]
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
    if len(others) == 1 and unit_of(others[0]):
        return False  # an axis, and numbered spectra beside it
    if others:
        return len(axis) >= FEWEST_BANDS
    steps = np.diff(axis)
    return len(axis) >= FEWEST_BARE_BANDS and bool((steps >= 0).all() or (steps <= 0).all())


def _refuse_garbled_band(path: Path, header: Row, axis: dict[int, float], below: list[Row]) -> None:
    """A column of numbers beside a band, with a name that was a number, would be a band lost."""
    for place, name in enumerate(map(str.strip, header[1])):
        side = next(
            (side for side in (-1, 1) if {place + side, place + 2 * side} <= axis.keys()), 0
        )
        if place in axis or not side or (place == 0 and not name):  # that is, row numbers
            continue
        step = axis[place + side] - axis[place + 2 * side]
        cells = [row[place].strip() if place < len(row) else "" for _, row in below]
        if all(map(NUMBER.fullmatch, cells)) and (
            NO_NAME.fullmatch(name)
            or holds_number_near(name, axis[place + side] + step, step)
            or (name[0].isdigit() and sum(map(str.isdigit, name)) > len(name) / 2)
        ):
            raise InputError(
                f"{path}, row {header[0]}: column {place + 1} looks like a band, but is named "
                f"{name!r:.60}. Name it by its number alone or, if it is no band, by a word."
            )


def _ends_in_totals(table: pd.DataFrame, band: int) -> bool:
    """Whether the last row is named as a sum or a mean of the others, and is one."""
    if len(table) < 3 or not TOTALS.match(str(table.iat[-1, 0])):
        return False
    *above, last = pd.to_numeric(table.iloc[:, band], errors="coerce")
    return bool(np.isclose([np.sum(above), np.mean(above)], last, rtol=0.01).any())


def _parse(
    path: Path, text: str, separator: str, marks: set[str], first_row: int, is_band: list[bool]
) -> pd.DataFrame:
    """The rows from `first_row` on, by their numbers. Bands that are plainly numbers are floats."""
    above = islice(io.StringIO(text[:PROBED_CHARACTERS], newline=""), first_row - 1)
    content = io.BytesIO(text.encode())
    content.seek(len("".join(above).encode()))
    width = len(is_band)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            warnings.simplefilter("error", pd.errors.ParserWarning)  # of cells that it would drop
            table = pd.read_csv(
                content,
                sep=r"\s+" if separator == " " else separator,
                decimal="," if marks == {","} else ".",
                names=range(width + SPARE_COLUMNS),
                index_col=False,
                dtype={place: str for place, band in enumerate(is_band) if not band},
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise InputError(
            f"{path}, counting row {first_row} as line 1: {str(error).strip()}"
        ) from None
    table.index += first_row
    if (spilt := table.iloc[:, width:].notna().any(axis=1)).any():
        raise InputError(
            f"{path}, row {spilt.idxmax()}: more cells than the {width} columns of the header. "
            f"Name every column, and quote any cell that holds {separator!r}."
        )
    table = table.iloc[:, :width].dropna(how="all").copy()
    return table.fillna({place: "" for place, band in enumerate(is_band) if not band})
