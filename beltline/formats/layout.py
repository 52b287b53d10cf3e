"""Where the table is in a file: its separator, and the row that names its columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from beltline.errors import InputError
from beltline.formats.text import decode
from beltline.formats.workbook import workbook_text

SEPARATORS = "\t;|, "  # of those that fit equally well, the first is taken
PROBED_ROWS = 200
PROBED_CHARACTERS = 400_000
NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?")
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and .ods, and .xls, begin

Row = tuple[int, list[str]]  # its number in the file, from 1, and its cells


def fold(name: str) -> str:
    """What stays the same when people type a name again."""
    return " ".join(name.split()).casefold()


def table_text(path: Path, content: bytes, formats: str) -> str:
    """The text of a table. A workbook gives its first sheet that holds anything, with tabs."""
    text = workbook_text(path, content) if content.startswith(WORKBOOKS) else decode(content)
    if text is None:
        raise InputError(f"{path} is in a format that cannot be read. These work: {formats}.")
    if not text or text.isspace():
        raise InputError(f"{path} is empty.")
    return text


def split(path: Path, text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything, less their trailing empty cells."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, row {number}: {error}. Is a quote left open?") from None


def find_header(path: Path, text: str, expected: Collection[str] = ()) -> tuple[str, Row]:
    """The separator that gives the most regular table, and that table's first full row."""
    wanted, head = set(map(fold, expected)), text[:PROBED_CHARACTERS]
    choices = []
    for separator in SEPARATORS:
        try:
            rows = list(islice(split(path, head, separator), PROBED_ROWS))
        except InputError:
            continue  # with this separator, a whole wide row is one cell
        if separator in head and rows:
            choices.append((*_fit(rows, wanted), separator))
    if choices:
        (matched, regular, _), header, separator = max(choices, key=lambda choice: choice[0])
        if matched or regular:
            return separator, header
    rows = list(islice(split(path, head, ","), PROBED_ROWS))
    if not rows:
        raise InputError(f"{path} is empty.")
    return ",", _fit(rows, wanted)[1]


def _fit(rows: list[Row], wanted: set[str]) -> tuple[tuple[int, int, int], Row]:
    width, regular = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0]
    matches = [len(wanted.intersection(map(fold, cells))) if wanted else 0 for _, cells in rows]
    if any(matches):
        header = rows[matches.index(max(matches))]
    else:
        header = next(row for row in rows if len(row[1]) >= width)
    numeric = sum(bool(NUMBER.fullmatch(cell.strip())) for _, r in rows[-4:-1] for cell in r)
    return (max(matches), regular if width > 1 else 0, numeric), header
