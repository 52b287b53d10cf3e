"""Excel workbooks, as the text that saving them with tabs would give."""

import csv
import io
import warnings
import zipfile
from pathlib import Path

from beltline.errors import InputError
from beltline.text import MIB

LIMIT_MIB = 256  # unpacked


def workbook_text(path: Path, content: bytes) -> str | None:
    """The first visible sheet that holds anything, or None if this is no .xlsx workbook."""
    import openpyxl

    too_large = InputError(f"{path} unpacks to more than {LIMIT_MIB} MiB. Save it as CSV.")
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(part.file_size for part in parts) > LIMIT_MIB * MIB:
            raise too_large
        with warnings.catch_warnings(action="ignore"):  # they are about styles
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs write wrong ones
                text = io.StringIO()
                writer = csv.writer(text, delimiter="\t")
                for row in sheet.values if sheet.sheet_state == "visible" else ():
                    writer.writerow(row)
                    if text.tell() > LIMIT_MIB * MIB:
                        raise too_large
                if text.getvalue().strip():
                    return text.getvalue()
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever its ZIP and XML readers raise
        return None
    return ""
