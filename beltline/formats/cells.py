"""Numbers and times from a sheet's text. What could mean two things is refused."""

import math
import re
import warnings
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

import pandas as pd
from dateutil import parser, tz

from beltline.errors import InputError
from beltline.formats.layout import NUMBER

EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # 1,234: thousands, or decimals?
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")  # noqa: RUF001
DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-]|\.? )(\d\d?)\2(?:\d{4}|(?<=[/.])\d\d)")
CLEAR_DATE = re.compile(r"\d{4}\D\d\d?\D\d|^\d{8}|^[^:]*[a-z]{3}", re.IGNORECASE)
YEARS = range(1900, 2200)
# A part of a date that is left out would be filled in from these, and so shows as a difference.
FILLERS = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))


def where(sheet: pd.DataFrame, row: object, column: str) -> str:
    """The start of a message about one cell. `row` comes from the sheet's index."""
    return f"{sheet.attrs.get('path', 'The table')}, row {row}, column {column}"


def texts(sheet: pd.DataFrame, column: str) -> "pd.Series[str]":
    if column not in sheet:
        raise InputError(
            f"{sheet.attrs.get('path', 'The table')} has no column {column!r}. "
            f"It has: {', '.join(map(str, sheet.columns[:30]))}."
        )
    return sheet[column]


def numbers(sheet: pd.DataFrame, column: str, blank: float | None = None) -> "pd.Series[float]":
    """A column as finite floats. An empty cell is an error, unless `blank` gives its value."""
    cells = texts(sheet, column).str.replace("−", "-")
    distinct = cells.drop_duplicates()
    doubtful = {match[1] for cell in distinct if (match := EITHER.fullmatch(cell))}
    meanings = {mark: _meaning(mark, sheet, distinct) for mark in doubtful}
    values = {} if blank is None else {"": blank}
    for row, cell in distinct.items():
        if cell in values:
            continue
        plain = ungrouped(cell)
        if match := EITHER.fullmatch(cell):
            if (meaning := meanings[match[1]]) is None:
                raise InputError(
                    f"{where(sheet, row, column)}: {cell!r} is ambiguous. Write "
                    f"{cell.replace(match[1], '')} for thousands, or {cell}0 for decimals."
                )
            plain = cell.replace(match[1], meaning)
        values[cell] = float(plain.replace(",", ".")) if NUMBER.fullmatch(plain) else math.nan
        if not math.isfinite(values[cell]):
            raise InputError(f"{where(sheet, row, column)}: expected a number, found {cell!r:.60}.")
    return cells.map(values).astype(float)


def ungrouped(cell: str) -> str:
    """A number without its thousands separators, where they leave no doubt."""
    match = GROUPED.fullmatch(cell)
    return cell.replace(match[1], "") if match and not EITHER.fullmatch(cell) else cell


def _meaning(mark: str, sheet: pd.DataFrame, column: "pd.Series[str]") -> str | None:
    """What the mark in 1,234 or 1.234 stands for, going by the cells that leave no doubt."""
    clear = [cell for cell in column if not EITHER.fullmatch(cell)]
    if any((match := GROUPED.fullmatch(cell)) and match[1] == mark for cell in clear):
        return ""
    decimal = (
        decimal_marks(clear)
        or sheet.attrs.get("decimal_marks")
        or decimal_marks(pd.unique(sheet.to_numpy().ravel()).tolist())
    )
    if not decimal and sheet.attrs.get("separator") != ";":
        decimal = {"."}
    return "." if decimal == {mark} else None


def decimal_marks(cells: list[str]) -> set[str]:
    """The marks that these cells beyond doubt use for decimals."""
    clear = "".join(c for c in map(str, cells) if NUMBER.fullmatch(c) and not EITHER.fullmatch(c))
    return {mark for mark in ".," if mark in clear}


def times(
    sheet: pd.DataFrame, column: str, zone: tzinfo | str | None = None
) -> "pd.Series[pd.Timestamp]":
    """A column as times in UTC. Those without an offset are on the clocks of `zone`.

    With no zone and no offsets, the times come back as written, with no time zone.
    """
    cells = texts(sheet, column)
    distinct = cells.drop_duplicates()
    zone = ZoneInfo(zone) if isinstance(zone, str) else zone
    dates = [match for cell in distinct if (match := DAY_AND_MONTH.search(cell))]
    orders = {int(date[1]) > 12 for date in dates if max(int(date[1]), int(date[3])) > 12}
    moments: dict[str, datetime] = {}
    for row, cell in distinct.items():
        try:
            moment = moments[cell] = _place(_parse_time(cell, orders), zone)
            if bool(moment.tzinfo) != bool(next(iter(moments.values())).tzinfo):
                raise ValueError("differs from the rows above: give all times an offset, or none")
        except ValueError as error:
            raise InputError(f"{where(sheet, row, column)}: {cell!r:.60} {error}.") from None
    return pd.to_datetime(cells.map(moments))


def _parse_time(cell: str, orders: set[bool]) -> datetime:
    """`orders` holds True if the column proves that days come first, and False if months do."""
    day_first = False
    cell = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", cell)  # dateutil would turn the sign round
    if date := DAY_AND_MONTH.search(cell):
        if len(orders) != 1 and "." not in date[2] and int(date[1]) != int(date[3]):
            raise ValueError("is ambiguous: day and month could be swapped. Write it as YYYY-MM-DD")
        day_first = orders != {False}
    try:
        with warnings.catch_warnings(action="error"):  # of a zone's name that it would drop
            first, second = (parser.parse(cell, default=d, dayfirst=day_first) for d in FILLERS)
        if first == second and first.year in YEARS and (date or CLEAR_DATE.search(cell)):
            return first
    except (ValueError, ArithmeticError, Warning):
        pass
    raise ValueError("is not a date. Write it as 2024-03-31 14:30, with an offset (+02:00) if any")


def _place(moment: datetime, zone: tzinfo | None) -> datetime:
    if moment.tzinfo is None:
        if zone is None:
            return moment
        moment = moment.replace(tzinfo=zone)
        if not tz.datetime_exists(moment) or tz.datetime_ambiguous(moment):
            raise ValueError(f"falls in a change of the clocks in {zone}. Add its offset (+02:00)")
    return moment.astimezone(UTC)
