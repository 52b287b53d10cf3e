"""Where the table is in a file: its separator, and the row that names its columns."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from beltline.errors import InputError
from beltline.formats.workbook import workbook_text
from beltline.text import decode

SEPARATORS = "\t;|, "  # of those that fit equally well, the first is taken
MOST_ROWS = 2**20  # as in a spreadsheet
PROBED_ROWS = 200
PROBED_CHARACTERS = 1_000_000
NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?")
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and .ods, and .xls, begin
LOOKALIKES = re.compile("[\uff0b\uff0d\uff0e\uff10-\uff19\u00a0]+")  # full-width, no-break
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")

Row = tuple[int, list[str]]  # its number in the file, from 1, and its cells


def fold(name: str) -> str:
    """What stays the same when people type a name again."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


def column_key(name: str) -> str:
    return fold(name.replace("_", " "))


def table_text(path: Path, content: bytes, formats: str, tab: str | None = None) -> str:
    """The text of a table. A workbook gives the sheet `tab`, or the first that holds anything."""
    text = workbook_text(path, content, tab) if content.startswith(WORKBOOKS) else decode(content)
    if text is None:
        raise InputError(f"{path} is in a format that cannot be read. These work: {formats}.")
    if not text or text.isspace():
        raise InputError(f"{path} is empty.")
    if text.isascii():
        return text
    plain = LOOKALIKES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", plain)  # macOS stores accents apart from their letters


def holds_number_near(cell: str, expected: float, step: float) -> bool:
    """Whether a cell that is no number has, among its text, the next value of an axis."""
    found = (number for number in NUMBER.findall(cell) if len(number) > 2)  # not the -1 of cm-1
    return any(abs(float(number.replace(",", ".")) - expected) < abs(step) / 2 for number in found)


def count_rows(text: str) -> int:
    """Empty ones too."""
    return text.count("\n") or text.count("\r")


def split(path: Path, text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything, less their trailing empty cells."""
    return ((number, _trim(cells)) for number, cells in _records(path, text, separator))


def find_header(path: Path, text: str, expected: Collection[str] = ()) -> tuple[str, Row]:
    """The separator that gives the most regular table, and the row that names its columns."""
    wanted, head = set(map(column_key, expected)), text[:PROBED_CHARACTERS]
    choices, refusal = [], InputError(f"{path} is empty.")
    for separator in SEPARATORS:
        if separator in head or separator == ",":
            try:
                if rows := list(islice(_records(path, head, separator), PROBED_ROWS)):
                    choices.append((*_fit(rows, separator, wanted), separator))
            except InputError as error:  # with the wrong separator, a wide row is one huge cell
                refusal = error
    if not choices:
        raise refusal
    _, header, separator = max(choices, key=lambda choice: choice[0])
    return separator, header


def _records(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, row {number}: {error}. Is a quote left open?") from None


def _trim(cells: list[str]) -> list[str]:
    return cells[: next(n for n in range(len(cells), 0, -1) if cells[n - 1].strip())]


def _fit(rows: list[Row], separator: str, wanted: set[str]) -> tuple[tuple[int, int, int], Row]:
    """How well a separator fits, as (expected names, regular rows, numbers), and the header."""
    width, regular = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0]
    rows = [(number, _trim(cells)) for number, cells in rows]
    last = [cell.strip() for _, cells in rows[-3:] for cell in cells]
    numeric = sum(map(bool, map(NUMBER.fullmatch, last)))
    if width == 1 or (separator == " " and numeric < len(last) / 3):  # spaces between words
        regular, numeric = 0, int(separator == ",")
    matches = [
        len(wanted.intersection(map(column_key, cells))) if wanted else 0 for _, cells in rows
    ]
    if any(matches):
        return (max(matches), regular, numeric), rows[matches.index(max(matches))]
    filled = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]
    return (0, regular, numeric), next(row for row in rows if len(row[1]) >= filled)
