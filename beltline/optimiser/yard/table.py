"""One table of a yard, with errors that point at the cell."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, tzinfo
from math import isnan, nan
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from beltline.errors import InputError
from beltline.formats.layout import fold
from beltline.formats.sheets import Tab, numbers, read_sheet, tabs, texts, times, where

Model = TypeVar("Model", bound=BaseModel)
Source = Path | Tab


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def is_yard(path: Path) -> bool:
    """Any other file holds fixed recipes."""
    return is_workbook(path) or not path.is_file()


def find_table(yard: Path, name: str) -> Source | None:
    """Among a folder's files, or a workbook's sheets."""
    found: Sequence[Source]
    if is_workbook(yard):
        found = [tab for tab in tabs(yard) if fold(tab.title) == name]
    else:
        found = sorted(p for p in yard.iterdir() if fold(p.name) in (f"{name}.csv", f"{name}.xlsx"))
    if len(found) > 1:
        raise InputError(f"{yard} has both {found[0].name} and {found[1].name}. Remove one.")
    return found[0] if found else None


class Table:
    """Columns come as dicts by row number. Optional ones leave out their empty cells."""

    def __init__(self, path: Source, columns: Collection[str], most_rows: int) -> None:
        self.path, self.sheet, self.known = path, read_sheet(path, columns), set(columns)
        self.rows: list[int] = self.sheet.index.tolist()
        if len(self.rows) > most_rows:
            raise InputError(f"{path} has {len(self.rows):,} rows; the limit is {most_rows:,}.")

    def error(self, row: int, column: str, problem: str) -> InputError:
        return InputError(f"{where(self.sheet, row, column)}: {problem}.")

    def names(self, column: str, *, unique: bool = False) -> dict[int, str]:
        names = dict(zip(self.rows, texts(self.sheet, column), strict=True))
        first: dict[str, int] = {}
        for row, name in names.items():
            if not name:
                raise self.error(row, column, "is empty")
            if unique and first.setdefault(fold(name), row) != row:
                raise self.error(row, column, f"{name!r} is also in row {first[fold(name)]}")
        return names

    def choices(self, column: str, among: Iterable[str]) -> dict[int, str]:
        """Names from another table, in that table's spelling."""
        spelling, names = {fold(name): name for name in among}, self.names(column)
        for row, name in names.items():
            if fold(name) not in spelling:
                known = ", ".join(spelling.values())
                raise self.error(row, column, f"{name!r} is not one of {known:.300}")
        return {row: spelling[fold(name)] for row, name in names.items()}

    def numbers(self, column: str, *, optional: bool = False) -> dict[int, float]:
        if optional and column not in self.sheet:
            return {}
        values = numbers(self.sheet, column, nan if optional else None)
        return {
            row: value for row, value in zip(self.rows, values, strict=True) if not isnan(value)
        }

    def amounts(self, column: str, most: float, *, optional: bool = False) -> dict[int, float]:
        values = self.numbers(column, optional=optional)
        for row, value in values.items():
            if not 0 <= value <= most:
                raise self.error(row, column, f"expected 0 to {most:,.0f}, found {value:g}")
        return values

    def times(self, column: str, zone: tzinfo, *, optional: bool = False) -> dict[int, datetime]:
        if optional and column not in self.sheet:
            return {}
        sheet = self.sheet[self.sheet[column] != ""] if optional else self.sheet
        moments = zip(sheet.index, times(sheet, column, zone), strict=True)
        return {row: moment.to_pydatetime() for row, moment in moments}

    def record(self, row: int, model: type[Model], **fields: Any) -> Model:
        try:
            return model(**fields)
        except ValidationError as error:
            first = error.errors()[0]
            column = (
                "_".join(map(str, first["loc"])).removeprefix("elements_").removeprefix("metal_")
            )
            raise self.error(row, column, f"{first['msg']}, but is {first['input']!r}") from None

    def unused(self) -> list[str]:
        """Notes, so that a misspelt column does not go unseen."""
        return [
            f"The column {c!r} of {self.path.name} is not used."
            for c in self.sheet
            if c not in self.known
        ]
