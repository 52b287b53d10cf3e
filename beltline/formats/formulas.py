"""Text that a spreadsheet will not run: an apostrophe guards whatever could begin a formula."""

import re

from beltline.formats.layout import NUMBER

# Where the list separator is a semicolon or a tab, a cell may begin after one. Outer spaces are
# guarded too, which tells them from stray ones.
PLACES = r"""(?:^|(?<=[;\t\r\n])){0}(?=['" ]*[=+\-@])|^{0}(?='*\s|.*\s\Z)"""
UNGUARDED, GUARDED = (re.compile(PLACES.format(mark), re.DOTALL) for mark in ("", "'"))


def guard(text: str) -> str:
    return text if NUMBER.fullmatch(text) else UNGUARDED.sub("'", text)


def unguard(cell: str) -> str:
    """A cell's text, without guards and stray spaces."""
    if "'" not in cell:
        return cell.strip()
    return GUARDED.sub("", cell if GUARDED.match(cell) else cell.strip())
