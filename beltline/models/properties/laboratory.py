"""A laboratory's results: a sheet of their own, or columns beside the spectra."""

from pathlib import Path

import numpy as np
import pandas as pd

from beltline.errors import InputError
from beltline.formats.layout import column_key, fold
from beltline.formats.sheets import numbers, read_sheet, texts, where

USUAL_FINISHES = ("white", "clear")


def find_column(sheet: pd.DataFrame, name: str) -> str:
    """The sheet's spelling of a column's name."""
    found = next((str(each) for each in sheet if column_key(str(each)) == column_key(name)), name)
    texts(sheet, found)
    return found


def read_values(sheet: pd.DataFrame, name: str) -> "pd.Series[float]":
    """NaN where a cell is empty."""
    return numbers(sheet, find_column(sheet, name), blank=np.nan)


def read_finishes(sheet: pd.DataFrame, name: str | None) -> "pd.Series[str]":
    """From the named column, or from one that mostly says white or clear. Else all are empty."""
    if name is not None:
        return sheet[find_column(sheet, name)].map(fold)
    for _, cells in sheet.items():
        if cells.map(fold).isin(USUAL_FINISHES).mean() > 0.5:
            return cells.map(fold)
    return pd.Series("", sheet.index)


def read_laboratory(
    path: Path, group: str | None, target: str | None, finish: str | None
) -> tuple[str, pd.DataFrame]:
    """The property's name, and `value` and `finish` by folded sample name. Repeats are averaged."""
    group = group or "sample"
    sheet = read_sheet(path, [group, target or "value", finish or "finish"])
    names, finishes = texts(sheet, group).map(fold), read_finishes(sheet, finish)
    others = [str(name) for name in sheet if name not in (group, finishes.name)]
    if target is None and "value" not in others and len(others) != 1:
        raise InputError(
            f"{path} has these columns beside {group!r}: {', '.join(others) or 'none'}. "
            "Name the one that holds the values with --target."
        )
    target = target or ("value" if "value" in others else others[0])
    results = pd.DataFrame({"value": read_values(sheet, target), "finish": finishes})
    first = finishes.groupby(names).transform("first")
    if len(other := sheet.index[finishes != first]):
        raise InputError(
            f"{where(sheet, other[0], str(finishes.name))}: this sample is {first[other[0]]!r} in "
            f"an earlier row, but {finishes[other[0]]!r} here."
        )
    return target, results.groupby(names).agg({"value": "mean", "finish": "first"})
