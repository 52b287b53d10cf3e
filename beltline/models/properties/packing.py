"""Nested dataclasses to JSON and named arrays, and back. Only listed classes can be built."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from beltline.spectra.arrays import Array


def pack(whole: object, without: str = "") -> tuple[dict[str, Any], dict[str, Array]]:
    arrays: dict[str, Array] = {}

    def packed(part: Any) -> Any:
        if isinstance(part, np.ndarray):
            arrays[name := str(len(arrays))] = part
            return {"array": name}
        if is_dataclass(part):
            names = [field.name for field in fields(part) if field.name != without]
            content = {name: packed(getattr(part, name)) for name in names}
            return {"class": type(part).__name__, "fields": content}
        if isinstance(part, tuple):
            return [*map(packed, part)]
        return {"plain": part} if isinstance(part, dict) else part

    return packed(whole), arrays


def unpack(layout: Any, arrays: dict[str, Array], classes: Iterable[type]) -> Any:
    allowed = {each.__name__: each for each in classes}

    def unpacked(part: Any) -> Any:
        match part:
            case {"array": name}:
                return arrays[name]
            case {"class": name, "fields": {**content}}:
                return allowed[name](**{str(key): unpacked(each) for key, each in content.items()})
            case {"plain": plain}:
                return plain
            case [*parts]:
                return tuple(map(unpacked, parts))
        return part

    return unpacked(layout)
