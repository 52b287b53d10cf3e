"""Graded objects into sums by estimated melt flow rate."""

import math
from bisect import bisect
from collections import Counter, defaultdict
from datetime import datetime
from typing import Any

import numpy as np

from beltline.pipeline.unblurring import find_blur
from beltline.schemas.melt_flow import grade_names
from beltline.schemas.records import Grading, Result
from beltline.store.database import Connection, sql
from beltline.store.sums import Sums, bucket_of

NO_VALUE = 0  # the bin of objects outside the model's domain
MELT_FLOWS = Sums(
    "melt_flows", labels=("line", "grading", "bin"), sums=("mass_g", "squares_g2", "off_centre_g")
)


def add_melt_flows(connection: Connection, results: list[Result]) -> None:
    gradings: dict[str, Grading] = {}
    sums: dict[tuple[str, datetime, str, int], Any] = defaultdict(Counter)
    for result in results:
        if grading := result.grading:
            gradings[grading.key] = grading
            edges = find_blur(grading).edges.tolist()
            where = result.span.line, bucket_of(result.span.started_at), grading.key
            for piece in result.objects:
                if piece.grade and (mass_g := piece.mass_g):
                    place, off_centre = _place(piece.melt_flow, edges)
                    sums[*where, place].update(
                        mass_g=mass_g, squares_g2=mass_g**2, off_centre_g=mass_g * off_centre
                    )
    for key in sorted(gradings):
        connection.execute(sql("add_grading"), _row(gradings[key]))
    names = "line", "bucket", "grading", "bin"
    MELT_FLOWS.add(connection, [dict(zip(names, key, strict=True), **sums[key]) for key in sums])


def _place(rate: float | None, edges: list[float]) -> tuple[int, float]:
    """A rate's bin, and how far its logarithm lies from the centre. The end bins are open."""
    if rate is None:
        return NO_VALUE, 0
    place = bisect(edges, math.log(rate), 1, len(edges) - 1)
    return place, math.log(rate) - (edges[place - 1] + edges[place]) / 2


def _row(grading: Grading) -> dict[str, Any]:
    numbers = vars(grading) | vars(find_blur(grading))
    row = {name: np.asarray(value).tolist() for name, value in numbers.items()}
    return row | {"grading": grading.key, "grades": grade_names(grading.thresholds)}
