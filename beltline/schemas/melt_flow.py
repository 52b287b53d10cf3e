"""The plant file's table for melt flow, and the grades that its thresholds make."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

from pydantic import AfterValidator, Field

from beltline.schemas.settings import Name, PlantPath, Positive, Settings

USUAL_THRESHOLDS = (6.0, 12.0, 32.0, 60.0)  # g/10 min, from the melt flow paper
MOST_THRESHOLDS = 12


class MeltFlow(Settings):
    model: PlantPath
    material: Name = "PP"
    thresholds: Annotated[
        tuple[Positive, ...],
        Field(min_length=1, max_length=MOST_THRESHOLDS),
        AfterValidator(lambda rates: tuple(sorted(set(rates)))),
    ] = USUAL_THRESHOLDS


def grade_names(thresholds: Sequence[float]) -> list[str]:
    """From the lowest. A rate at a threshold belongs to the grade above it."""
    between = [f"{low:g} to {high:g}" for low, high in pairwise(thresholds)]
    return [f"under {thresholds[0]:g}", *between, f"{thresholds[-1]:g} and over"]
