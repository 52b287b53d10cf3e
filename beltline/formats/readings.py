"""Spectra as a file holds them, before their axis is sorted or converted."""

import re
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from beltline.spectra.arrays import Floats

Unit = Literal["nm", "cm-1"]


@dataclass(frozen=True, eq=False)
class Readings:
    axis: Floats
    values: Floats  # (spectra, bands); NaN is no reading
    unit: Unit | None = None
    laser_nm: float | None = None
    columns: pd.DataFrame | None = None


def unit_of(label: str) -> Unit | None:
    """The unit that the name of an axis gives away."""
    if re.search(r"(?<![a-z])nm\b|nanomet", label, re.IGNORECASE):
        return "nm"
    if re.search(r"shift|wave ?n|cm\W{0,3}[1¹]|/cm", label, re.IGNORECASE):
        return "cm-1"
    return "nm" if re.search(r"wave ?length", label, re.IGNORECASE) else None
