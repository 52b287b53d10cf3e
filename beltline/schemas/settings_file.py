"""Files of settings that people type: the plant file, rig.toml, rules and furnace.toml."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from beltline.errors import InputError
from beltline.schemas.settings import Settings
from beltline.text import read_text

LIMIT_MIB = 1
LISTED_MISTAKES = 20
# What a line that TOML rejects may hold, and what to do. The line is never shown: it may be secret.
HINTS = {
    r"\\": "Write a path with /, or put text that holds a backslash in single quotes.",
    "[\u2018-\u201e]": 'It has curly quotes. Type straight ones (").',
    "\u00a0": "It has a no-break space. Type its spaces again.",
    r"= *-?\d+,\d": "Write decimals with a point.",
}

Model = TypeVar("Model", bound=BaseModel)


def read_toml(path: Path, model: type[Model]) -> Model:
    text = read_text(path, LIMIT_MIB)
    try:
        tables = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}. {_hint(text, error)}".strip()) from None
    try:
        return model.model_validate(tables, context={"folder": path.parent})
    except ValidationError as error:
        raise mistakes(path, error) from None


def mistakes(path: Path, error: ValidationError) -> InputError:
    listed = "".join(f"\n  {_mistake(each)}" for each in error.errors()[:LISTED_MISTAKES])
    return InputError(f"{path} has mistakes:{listed}")


def _hint(text: str, error: Exception) -> str:
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    return next((hint for sign, hint in HINTS.items() if re.search(sign, line)), "")


def _mistake(error: ErrorDetails) -> str:
    """Keys are joined by dots, and the items of a list are counted from 1."""
    parts = (f" {part + 1} " if isinstance(part, int) else f".{part}" for part in error["loc"])
    key = " ".join("".join(parts).replace(" .", " ").removeprefix(".").split())
    match error["type"]:
        case "extra_forbidden":
            keys = {name for table in Settings.__subclasses__() for name in table.model_fields}
            near = difflib.get_close_matches(str(error["loc"][-1]).lower(), keys, 1)
            problem = "is not a key of this table" + (f". Is it `{near[0]}`?" if near else "")
        case "missing":
            problem = "is missing"
        case "value_error":
            problem = str(error["ctx"]["error"])
        case "json_invalid":
            problem = error["msg"]
        case _:
            problem = f"{error['msg']}, but is {error['input']!r:.100}"
    return f"{key}: {problem}" if key else problem
