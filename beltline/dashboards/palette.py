"""The colours of everything that a panel draws."""

from collections.abc import Iterable
from itertools import cycle

import numpy as np

from beltline.formats.colours import PALETTE, colours
from beltline.quality.colours import plant_colours

TONES = {"good": "#16794c", "warning": "#b26a00", "bad": "#c0281c", "quiet": "#5b6675"}
SERIES = {"Corrected": "#1f3f66", "Foreign": "#1f3f66", "Raw": "#9aa3ad", "Limit": TONES["bad"]}
SERIES |= {"Blend": "#1f3f66", "Low": "#9aa3ad", "High": "#9aa3ad"}
SERIES |= dict.fromkeys(("Share", "kg/h", "objects/min"), "#2a6fbb")
LIGHTEST, DARKEST = (198, 222, 247), (22, 50, 92)


def palette(
    materials: Iterable[str], lines: Iterable[str] = (), others: Iterable[str] = ()
) -> dict[str, str]:
    """`materials` are all the plant's, so that each keeps its colour from panel to panel."""
    return colours(others) | dict(zip(lines, cycle(PALETTE))) | SERIES | plant_colours(materials)


def shades(grades: list[str]) -> dict[str, str]:
    """From light to dark."""
    steps = np.linspace(LIGHTEST, DARKEST, len(grades)).astype(np.uint8)
    return {grade: f"#{step.tobytes().hex()}" for grade, step in zip(grades, steps, strict=True)}
