"""Excel workbooks, as the text that saving them with tabs would give."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from beltline.errors import InputError
from beltline.text import MIB

LIMIT_MIB = 256  # unpacked

Found = TypeVar("Found")


def workbook_text(path: Path, content: bytes, tab: str | None = None) -> str | None:
    """The sheet named `tab`, else the first visible one that holds anything.

    None if this is no .xlsx workbook.
    """

    def first_filled(book: Any) -> str:
        visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
        texts = (_text(path, sheet) for sheet in ([book[tab]] if tab else visible))
        return next(filter(str.strip, texts), "")

    return _read(path, content, first_filled)


def workbook_tabs(path: Path, content: bytes) -> list[str] | None:
    """The names of its sheets, or None if this is no .xlsx workbook."""
    return _read(path, content, lambda book: [sheet.title for sheet in book.worksheets])


def _read(path: Path, content: bytes, take: Callable[[Any], Found]) -> Found | None:
    import openpyxl

    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        _check_size(path, sum(part.file_size for part in parts))
        with warnings.catch_warnings(action="ignore"):  # they are about styles
            return take(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True))
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever its ZIP and XML readers raise
        return None


def _text(path: Path, sheet: Any) -> str:
    sheet.reset_dimensions()  # some programs write wrong ones
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t")
    for row in sheet.values:
        writer.writerow(row)
        _check_size(path, text.tell())
    return text.getvalue()


def _check_size(path: Path, size: int) -> None:
    if size > LIMIT_MIB * MIB:
        raise InputError(f"{path} unpacks to more than {LIMIT_MIB} MiB. Save it as CSV.")
