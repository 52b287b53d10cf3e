"""Instruments' text exports: columns of numbers, between whatever preamble and footer."""

import io
import re
from collections import Counter
from itertools import groupby
from pathlib import Path

import numpy as np

from beltline.errors import InputError
from beltline.formats.cells import EITHER, decimal_marks, ungrouped
from beltline.formats.layout import (
    MOST_ROWS,
    NUMBER,
    SPREADSHEET_ERROR,
    Row,
    count_rows,
    holds_number_near,
    split,
)
from beltline.formats.readings import Readings, unit_of
from beltline.spectra.arrays import Floats
from beltline.text import MIB

LIMIT_MIB = 32
STRAY_ROWS = 8  # a preamble may hold this many rows of numbers together
MISSING = re.compile(r"|#?n/?a|[+-]?(?:nan|inf)|null|none|-+", re.IGNORECASE)
NUMBERS_FIRST = re.compile(r"""["\s]*[-+.]?\d[-+\d.eE]*[,;|"\s]+[-+.]?\d[-+\d.,;|"\seE]*""")
PLAIN_START = re.compile(
    rb"(?:(?P<axis>#?(?:wave|raman|shift)[^\t;,\n]{0,40})[^\d\n]{0,80}\n)?(?P<row> *-?\d.{0,80})",
    re.IGNORECASE,
)
LASER = re.compile(
    r"^\W{0,3}(?:laser|excitation)[ _]?(?:wavelength)?[ _]?(?:[(\[]nm[)\]])?\W{1,9}"
    r"(\d{3,4}(?:[.,]\d+)?)(?:\s*nm)?\W*$",
    re.IGNORECASE,
)
SETTING = re.compile(r"\W*(?:laser|excitation)|\D*\d{3}\D*$", re.IGNORECASE)  # not names of columns
ROWS_COUNTED = re.compile(r"points|pixels|rows|lines", re.IGNORECASE)  # in a title or a footer
AXIS_UNIT = re.compile(r"axis ?(?:unit|mode)|x.?units?", re.IGNORECASE)
# Names of columns, the most wanted first.
AXES = ("shift", r"wave ?n|cm\W{0,2}[1¹]|1/cm", r"wave|\bnm\b", r"^\W*x\b")
INTENSITIES = (
    r"\bprocessed",
    r"\bcorrected",
    r"subtracted",
    r"^(?!.*(?:raw|dark|ref(?!lect)|background)).*(?:intens|count|signal|reflect|absorb)",
    r"raw",
    r"^(?!.*(?:dark|ref|background|pixel|wave|shift))",
)


def read_plain(content: bytes) -> Readings | None:
    """The quick way, for two columns of plain numbers under at most the names of those columns."""
    start = PLAIN_START.match(content)
    if not start or len(content) > LIMIT_MIB * MIB:
        return None
    separator = next((mark for mark in "\t;," if mark.encode() in start["row"]), None)
    rows = content[start.start("row") :].rstrip()
    marks = rows.translate(None, b"0123456789+-.eE \r") + b"\n"
    paired = marks == f"{separator}\n".encode() * (len(marks) // 2)
    if separator and paired:  # one long row is read faster than many short ones
        rows = rows.translate(bytes.maketrans(b"\r\n", f" {separator}".encode()))
    try:
        table = np.loadtxt(io.BytesIO(rows), delimiter=separator, comments=None, ndmin=2)
    except ValueError:
        return None
    table = table.reshape(-1, 2) if paired else table
    unit = unit_of(start["axis"].decode("latin-1")) if start["axis"] else None
    return Readings(*_cut(table[:, 0], table[:, 1:]), unit) if table.shape[1] == 2 else None


def read(path: Path, text: str) -> Readings | None:
    """None if the text holds no columns of numbers."""
    if len(text) > LIMIT_MIB * MIB or count_rows(text) > MOST_ROWS:
        raise InputError(
            f"{path} has no row of bands, and is above the limit for an export: "
            f"{LIMIT_MIB} MiB and {MOST_ROWS:,} rows."
        )
    lines = text.splitlines()
    numeric = [match[0] for line in lines if (match := NUMBERS_FIRST.match(line))]
    if not numeric:
        return None
    # Quotes are dropped unless they hold decimal commas: a preamble may leave one open.
    sample = max(numeric[len(numeric) // 2 :][:20], key=len)
    text = "\n".join(lines) if '"' in sample else "\n".join(lines).replace('"', "")
    rows = [(n, [c.strip() for c in cells]) for n, cells in split(path, text, _separator(sample))]
    block = _block(path, rows)
    width = Counter(len(cells) for _, cells in block).most_common(1)[0][0] if block else 0
    if width < 2:
        return None
    above = [cells for number, cells in rows if number < block[0][0]][-3:]
    above = [cells for cells in above if not SETTING.match(" ".join(cells))]
    names = next((cells for cells in reversed(above) if len(cells) == width), [""] * width)
    axis, intensities = _choose_columns(path, block, names)
    table = _table(path, block, width, [axis, *intensities])
    _refuse_garbled_ends(path, rows, block, axis, table[:, 0])

    preamble = [line[:200] for line in lines[: block[0][0] - 1]]
    label = names[axis] if any(names) else " ".join(above[-1] if above else ()).partition(")")[0]
    units = [unit_of(label), *(unit_of(line) for line in preamble if AXIS_UNIT.search(line))]
    lasers = [float(m[1].replace(",", ".")) for line in preamble if (m := LASER.match(line))]
    return Readings(
        *_cut(table[:, 0], table[:, 1:]), next(filter(None, units), None), next(iter(lasers), None)
    )


def _separator(line: str) -> str:
    if mark := next((mark for mark in "\t;|" if mark in line.strip()), None):
        return mark
    return " " if re.search(r'[\d"] +[-+.\d"]', line) else ","


def _is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(ungrouped(cell)) or MISSING.fullmatch(cell))


def _is_data(row: Row) -> bool:
    return bool(NUMBER.match(row[1][0]) or MISSING.fullmatch(row[1][0]))


def _block(path: Path, rows: list[Row]) -> list[Row]:
    """The one long run of rows that begin with a number."""
    runs = [list(run) for ours, run in groupby(rows, _is_data) if ours]
    long = [run for run in runs if len(run) > STRAY_ROWS] or [max(runs, key=len, default=[])]
    if len(long) > 1:
        raise InputError(
            f"{path}: text interrupts the numbers after row {long[0][-1][0]}. "
            "Remove it, or save one spectrum a file."
        )
    # A header may begin with an empty cell, and a title or a footer with a number.
    clean = [place for place, (_, cells) in enumerate(long[0]) if all(map(_is_value, cells[:2]))]
    return long[0][clean[0] : clean[-1] + 1] if clean else []


def _choose_columns(path: Path, block: list[Row], names: list[str]) -> tuple[int, list[int]]:
    def named(patterns: tuple[str, ...], places: list[int]) -> list[int]:
        found = ([p for p in places if re.search(x, names[p], re.IGNORECASE)] for x in patterns)
        return next(filter(None, found), [])

    rows = [cells for _, cells in block]
    # Columns of notes, or of nothing, take no part.
    places = [
        p
        for p in range(len(names))
        if any(NUMBER.match(r[p]) and _is_value(r[p]) for r in rows if r[p:])
    ]
    counts_rows = [cells[0] for cells in rows[:2]] in (["0", "1"], ["1", "2"])
    if len(places) > 2 and counts_rows and not named(AXES, [0]):
        places.remove(0)
    if len(places) < 2:
        raise InputError(f"{path} has one column of numbers. Expected an axis and intensities.")
    axis = (named(AXES, places) or places)[0]
    places.remove(axis)
    chosen = places if len(names) == 2 else named(INTENSITIES, places)
    if len({re.sub(r"[\d\W_]+$", "", names[p]) or p for p in chosen}) != 1:
        raise InputError(
            f"{path}, row {block[0][0]}: which of its {len(names)} columns is the spectrum? "
            "Keep two columns, or head them 'Raman shift' (or 'Wavelength') and 'Processed'."
        )
    return axis, chosen


def _table(path: Path, block: list[Row], width: int, places: list[int]) -> Floats:
    """These columns of the block, with NaN for what is missing."""
    cells = [ungrouped(row[p]) if p < len(row) else "" for _, row in block for p in places]
    marks = decimal_marks(cells) or {"."}
    values = np.full(len(cells), np.nan)
    for index, cell in enumerate(cells):
        number, row = block[index // len(places)]
        if len(row) > width == 2 and NUMBER.fullmatch(row[2]):
            raise InputError(f"{path}, row {number}: expected 2 numbers, found {len(row)}.")
        if (doubt := EITHER.fullmatch(cell)) and marks != {doubt[1]}:
            raise InputError(
                f"{path}, row {number}: {cell!r} is ambiguous. Save the file with one decimal mark "
                "and no thousands separators."
            )
        if NUMBER.fullmatch(cell):
            values[index] = float(cell.replace(",", "."))
        elif not MISSING.fullmatch(cell):
            raise InputError(f"{path}, row {number}: expected a number, found {cell!r:.60}.")
    return values.reshape(-1, len(places))


def _refuse_garbled_ends(
    path: Path, rows: list[Row], block: list[Row], place: int, axis: Floats
) -> None:
    """A damaged row near either end would pass for preamble or footer, with all beyond it."""
    axis, first = axis[np.isfinite(axis)], rows.index(block[0])
    above, below = rows[max(first - 2, 0) : first][::-1], rows[first + len(block) :][:2]
    for outside, inside in ((above, axis[:2]), (below, axis[::-1][:2])):
        if not outside or len(inside) < 2:
            continue
        (number, cells), step = outside[0], inside[0] - inside[1]
        goes_on = any(
            holds_number_near(row[place], inside[0] + distance * step, step)
            for distance, (_, row) in enumerate(outside, 1)
            if len(row) == len(block[0][1]) > place and not ROWS_COUNTED.search(" ".join(row))
        )
        beside = cells[:place] + cells[place + 1 :]
        is_reading = len(cells) > max(place, 1) and all(map(NUMBER.fullmatch, beside))
        if goes_on or (is_reading and _was_a_number(cells[place], outside[1:])):
            raise InputError(
                f"{path}, row {number}: expected numbers, found {' '.join(cells)!r:.60}. "
                "Correct the row, or remove it."
            )


def _was_a_number(cell: str, beyond: list[Row]) -> bool:
    """Going by what is left of it, or by the names of the columns above it."""
    names = " ".join(beyond[0][1]) if beyond else ""
    headed = unit_of(names) and re.search("|".join(INTENSITIES[:-1]), names, re.IGNORECASE)
    return bool(headed or NUMBER.match(cell) or SPREADSHEET_ERROR.fullmatch(cell))


def _cut(axis: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Columns to rows. A map or a series lists its spectra one below the other, on one axis."""
    count = np.count_nonzero(axis == axis[0])
    if count > 1 and len(axis) % count == 0:
        axes = axis.reshape(count, -1)
        if (axes == axes[0]).all():
            return axes[0], values.T.reshape(-1, axes.shape[1])
    return axis, values.T
