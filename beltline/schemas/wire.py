"""Records to bytes and back, in Avro's single-object encoding.

A message starts with its schema's fingerprint. To change a record, add `avro/NAME.vN.avsc` with
defaults for its new fields, and keep the earlier files: their messages resolve to the newest.
"""

import io
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import fastavro
import numpy as np
from fastavro.schema import fingerprint, to_parsing_canonical_form

from beltline.errors import InputError
from beltline.schemas.checks import check_readings, check_result, check_strip
from beltline.schemas.records import Grading, Piece, Readings, Result, Span, Strip

FOLDER = Path(__file__).with_name("avro")
MARKER = b"\xc3\x01"
HEADER_BYTES = 10


@dataclass(frozen=True)
class Versions:
    schemas: dict[bytes, Any]  # by header, oldest first
    dtypes: dict[str, str]  # of the fields that hold arrays

    @property
    def newest(self) -> tuple[bytes, Any]:
        return next(reversed(self.schemas.items()))


def encode(record: Strip | Readings | Result) -> bytes:
    versions = _versions(type(record).__name__.lower())
    fields = vars(record) | {"span": vars(record.span)}
    fields |= {name: np.asarray(fields[name], to).tobytes() for name, to in versions.dtypes.items()}
    if isinstance(record, Result):
        fields["objects"] = [vars(piece) for piece in record.objects]
        fields["grading"] = record.grading and vars(record.grading)
    header, schema = versions.newest
    message = io.BytesIO()
    message.write(header)
    fastavro.schemaless_writer(message, schema, fields)
    return message.getvalue()


def decode_strip(message: bytes | None) -> Strip:
    fields = _decode("strip", message)
    fields["runs"] = _shaped(fields, "runs", -1, 3)
    fields["reflectance"] = _shaped(fields, "reflectance", len(fields["wavelength_nm"]), -1)
    return check_strip(Strip(**fields))


def decode_readings(message: bytes | None) -> Readings:
    fields = _decode("readings", message)
    fields["intensity"] = _shaped(fields, "intensity", -1, len(fields["shift_per_cm"]))
    return check_readings(Readings(**fields))


def decode_result(message: bytes | None) -> Result:
    fields = _decode("result", message)
    fields["objects"] = [Piece(**piece) for piece in fields["objects"]]
    if grading := fields["grading"]:
        lists = {name: tuple(each) for name, each in grading.items() if isinstance(each, list)}
        fields["grading"] = Grading(**grading | lists)
    return check_result(Result(**fields))


def _decode(name: str, message: bytes | None) -> dict[str, Any]:
    versions, stream = _versions(name), io.BytesIO(message or b"")
    header = stream.read(HEADER_BYTES)
    if not header.startswith(MARKER):
        raise InputError(
            f"Expected a {name} in Avro's single-object encoding, but found {header!r}."
        )
    if header not in versions.schemas:
        raise InputError(
            f"The schema {header[2:].hex()} is no version of a {name} that this Beltline knows. "
            "If a newer Beltline wrote the message, upgrade this one."
        )
    newest_header, newest = versions.newest
    try:
        reader = None if header == newest_header else newest
        fields: Any = fastavro.schemaless_reader(stream, versions.schemas[header], reader)
        arrays = {name: np.frombuffer(fields[name], to) for name, to in versions.dtypes.items()}
    except (EOFError, IndexError, MemoryError, OverflowError, ValueError) as error:
        raise InputError(f"The {name} is damaged: {error!r}") from None
    return {**fields, **arrays, "span": Span(**fields["span"])}


def _shaped(fields: dict[str, Any], name: str, *shape: int) -> Any:
    try:
        return fields[name].reshape(shape)
    except ValueError as error:
        raise InputError(f"The message's `{name}` has the wrong size: {error}.") from None


@cache
def _versions(name: str) -> Versions:
    schemas = {}
    for path in sorted(FOLDER.glob(f"{name}.v*.avsc"), key=lambda path: int(path.suffixes[0][2:])):
        record = json.loads(path.read_bytes())
        record["fields"][0]["type"] = json.loads((FOLDER / "span.v1.avsc").read_bytes())
        schema = fastavro.parse_schema(record)
        crc = fingerprint(to_parsing_canonical_form(schema), "CRC-64-AVRO")
        schemas[MARKER + bytes.fromhex(crc)] = schema
    return Versions(schemas, {f["name"]: f["dtype"] for f in record["fields"] if "dtype" in f})
