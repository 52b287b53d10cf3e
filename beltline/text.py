"""Whole files: read within a stated size, and written whole or not at all."""

import gzip
import logging
import os
import zlib
from pathlib import Path
from secrets import token_hex

from bs4 import UnicodeDammit

from beltline.errors import InputError

MIB = 2**20

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of every binary file


def read_bytes(path: Path, limit_mib: int) -> bytes:
    """The content of a file, unpacked if its name ends in .gz."""
    blocks: list[bytes] = []
    size = 0
    try:
        with path.open("rb", buffering=0) as stored:
            too_large = os.fstat(stored.fileno()).st_size > limit_mib * MIB
            file = gzip.GzipFile(fileobj=stored) if path.suffix.lower() == ".gz" else stored
            while not too_large and (block := file.read(MIB)):
                blocks.append(block)
                size += len(block)
                too_large = size > limit_mib * MIB
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', 0) or error}.") from None
    if too_large:
        raise InputError(f"{path} holds more than {limit_mib} MiB, the limit for its kind.")
    return b"".join(blocks)


def decode(content: bytes) -> str | None:
    """The text that these bytes spell (by their BOM, else UTF-8, else Windows-1252), or None."""
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    return None if text is None or "\0" in text else text


def read_text(path: Path, limit_mib: int) -> str:
    """With each line ended by a newline, however it was saved."""
    if (text := decode(read_bytes(path, limit_mib))) is None:
        raise InputError(f"{path} is not text. Save it as plain text, in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_whole(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one and never part of either, even after a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{token_hex(8)}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
