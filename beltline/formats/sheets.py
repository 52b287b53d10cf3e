"""Tables as people save them.

A sheet is a DataFrame of text. Its index is each row's number in the file, and its `attrs` hold the
path, so that errors can point at a cell.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from beltline.errors import InputError
from beltline.formats.cells import numbers, texts, times, where
from beltline.formats.formulas import guard, unguard
from beltline.formats.layout import MOST_ROWS, Row, column_key, find_header, split, table_text
from beltline.formats.workbook import workbook_tabs
from beltline.text import read_bytes

__all__ = ["Tab", "numbers", "read_sheet", "tabs", "texts", "times", "where", "write_csv"]

LIMIT_MIB = 64
MOST_CELLS = 5_000_000


@dataclass(frozen=True)
class Tab:
    """One sheet of a workbook."""

    workbook: Path
    title: str

    @property
    def name(self) -> str:
        return f"{self.workbook.name}, sheet {self.title}"

    def __str__(self) -> str:
        return f"{self.workbook}, sheet {self.title}"


def tabs(path: Path) -> list[Tab]:
    if (titles := workbook_tabs(path, read_bytes(path, LIMIT_MIB))) is None:
        raise InputError(f"{path} cannot be read as an Excel (.xlsx) workbook.")
    return [Tab(path, title) for title in titles]


def read_sheet(source: Path | str | Tab, expected: Collection[str] = ()) -> pd.DataFrame:
    """Read a CSV or xlsx table. Those of the `expected` columns that it has get that spelling."""
    path = Path(str(source))  # as errors name it
    file, title = (source.workbook, source.title) if isinstance(source, Tab) else (path, None)
    text = table_text(path, read_bytes(file, LIMIT_MIB), "CSV and Excel (.xlsx)", title)
    separator, header = find_header(path, text, expected)
    names = column_names(path, header, expected)
    rows: dict[int, list[str]] = {}
    for number, cells in split(path, text, separator):
        if number <= header[0]:
            continue
        if "\n" in cells[-1] and text.endswith(cells[-1]):
            raise InputError(f"{path}, row {number}: a quote is opened and never closed.")
        if len(cells) > len(names):
            raise InputError(
                f"{path}, row {number}: {len(cells)} cells, but row {header[0]} names {len(names)} "
                f"columns. Name every column, and quote any cell that holds {separator!r}."
            )
        if len(rows) >= min(MOST_ROWS, MOST_CELLS // len(names)):
            raise InputError(
                f"{path} is above a table's limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells."
            )
        rows[number] = [*map(unguard, cells), *[""] * (len(names) - len(cells))]
    sheet = pd.DataFrame(list(rows.values()), pd.Index(list(rows), int), names, dtype=str)
    sheet = sheet.loc[:, [bool(name) for name in names]]
    sheet.attrs = {"path": str(path), "separator": separator}
    return sheet


def column_names(path: Path, header: Row, expected: Collection[str] = ()) -> list[str]:
    spelling = {column_key(name): name for name in expected}
    names = [spelling.get(column_key(name), name) for name in map(unguard, header[1])]
    for name, count in Counter(names).items():
        if name and count > 1:
            raise InputError(f"{path}, row {header[0]}: {count} columns are named {name!r}.")
    return names


def write_csv(path: Path | str, frame: pd.DataFrame) -> None:
    """Write UTF-8 CSV, without the index, in which no text can become a formula."""
    safe = frame.rename(columns=_guard_text)
    for place, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufmM":
            safe.isetitem(place, frame.iloc[:, place].map(_guard_text).array)
    safe.to_csv(path, index=False, lineterminator="\r\n")


def _guard_text(value: object) -> object:
    return guard(value) if isinstance(value, str) else value
