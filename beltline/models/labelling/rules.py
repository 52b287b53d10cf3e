"""The rules file: a material for each pattern of absorption minima."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, Field, model_validator

from beltline.errors import InputError
from beltline.formats.spectra import merge_labels
from beltline.schemas.settings import Name, Positive, Settings
from beltline.schemas.settings_file import LIMIT_MIB, read_toml
from beltline.spectra.arrays import Floats, Integers, Mask
from beltline.text import read_text

PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.toml"))}

Range = Annotated[tuple[Positive, Positive], AfterValidator(lambda ends: tuple(sorted(ends)))]
Depth = Annotated[float, Field(ge=0, le=1)]
Maps = Mapping[Range, Floats]  # position and depth in each range, as (2, ...)


class Minimum(Settings):
    """A condition on the deepest minimum within a range."""

    range_nm: Range
    position_nm: Range | None = None
    least_depth: Depth = 0
    most_depth: Depth = 1

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        low, high = self.position_nm or self.range_nm
        if high <= self.range_nm[0] or low >= self.range_nm[1]:
            raise ValueError("position_nm must lie within range_nm")
        if self.least_depth > self.most_depth:
            raise ValueError("least_depth is above most_depth")
        return self

    def holds(self, maps: Maps) -> Mask:
        position_nm, depth = maps[self.range_nm]
        holds: Mask = (self.least_depth <= depth) & (depth <= self.most_depth)
        if self.position_nm:
            holds &= (self.position_nm[0] <= position_nm) & (position_nm <= self.position_nm[1])
        return holds


class Rule(Settings):
    material: Name
    minima: list[Minimum] = Field(min_length=1, max_length=16)


class Rules(BaseModel, frozen=True, extra="forbid"):
    version: Literal[1] = 1
    rules: list[Rule] = Field(min_length=1, max_length=100)

    @cached_property
    def materials(self) -> list[str]:
        """Of each rule."""
        return merge_labels(rule.material for rule in self.rules)

    @property
    def classes(self) -> list[str]:
        return list(dict.fromkeys(self.materials))

    @property
    def ranges_nm(self) -> set[Range]:
        return {minimum.range_nm for rule in self.rules for minimum in rule.minima}

    def apply(self, maps: Maps) -> Integers:
        """n for `classes[n - 1]`, by the first rule whose minima all hold, and 0 if none does."""
        holds = [np.all([m.holds(maps) for m in rule.minima], axis=0) for rule in self.rules]
        return np.select(holds, [self.classes.index(name) + 1 for name in self.materials])


def find_rules(name: str) -> Path:
    """A file, or else a preset."""
    path = Path(name) if Path(name).is_file() else PRESETS.get(name.lower())
    if path is None:
        raise InputError(f"{name} is neither a rules file nor a preset ({', '.join(PRESETS)}).")
    return path


def read_rules(path: Path) -> tuple[Rules, str]:
    """The rules and their text."""
    return read_toml(path, Rules), read_text(path, LIMIT_MIB)
