"""What a message must satisfy beyond its schema. Compiled code trusts all of it."""

import numpy as np

from beltline.errors import InputError
from beltline.schemas.melt_flow import MOST_THRESHOLDS
from beltline.schemas.records import (
    MAX_COLUMNS,
    MAX_HELD_OUT,
    PICTURE_RUN_BYTES,
    Readings,
    Result,
    Span,
    Strip,
)

MAX_MASK_ROWS = 4096
MAX_SPAN_S = 86_400


def check_strip(strip: Strip) -> Strip:
    row, start, end = strip.runs.astype(np.int64).T
    place = row * (strip.columns + 1)
    area = strip.pixel_area_mm2
    _require(
        strip.span,
        {
            "its mask is too large": len(strip.rows) <= MAX_MASK_ROWS
            and 0 < strip.columns <= MAX_COLUMNS,
            "its wavelengths do not ascend": _ascends(strip.wavelength_nm),
            "a run lies outside the mask": np.all(
                (row >= 0) & (row < len(strip.rows)) & (start >= 0) & (end <= strip.columns)
            ),
            "its runs are out of order": _ascends(np.c_[place + start, place + end].ravel()),
            "its pixels do not match its mask": (end - start).sum() == strip.reflectance.shape[1],
            "its ids do not match its runs": len(row) == len(strip.id_above) == len(strip.id_below),
            "a row has no pixel area": len(area) == len(strip.rows)
            and np.all(np.isfinite(area) & (area > 0)),
        },
    )
    return strip


def check_readings(readings: Readings) -> Readings:
    _require(
        readings.span,
        {
            "its shifts do not ascend": _ascends(readings.shift_per_cm),
            "it holds no spectrum": readings.intensity.size > 0,
        },
    )
    return readings


def check_result(result: Result) -> Result:
    _require(
        result.span, {"its picture is cut short": len(result.picture) % PICTURE_RUN_BYTES == 0}
    )
    if grading := result.grading:
        graded = [piece for piece in result.objects if piece.melt_flow is not None]
        rates = np.array(
            [*grading.thresholds, *grading.measured, *grading.estimated]
            + [piece.melt_flow for piece in graded]
        )
        _require(
            result.span,
            {
                "a melt flow rate is impossible": np.all((rates > 1e-9) & (rates < 1e9)),
                "its thresholds do not ascend": 0 < len(grading.thresholds) <= MOST_THRESHOLDS
                and _ascends(np.array(grading.thresholds)),
                "its held-out samples are unusable": len(set(grading.measured)) > 1
                and 2 < grading.samples <= len(grading.measured) == len(grading.estimated)
                and len(grading.measured) <= MAX_HELD_OUT,
            },
        )
    return result


def _ascends(values: np.ndarray) -> bool:
    return bool(np.isfinite(values).all() and (np.diff(values) > 0).all())


def _require(span: Span, holds_unless: dict[str, object]) -> None:
    idle = span.stopped_rows, span.unmeasured_rows
    holds_unless = holds_unless | {
        "its sequence is out of range": 0 <= span.sequence < 2**62,
        "its rows do not add up": min(span.first_row, *idle) >= 0
        and sum(idle) <= span.end_row - span.first_row,
        "its times are impossible": 0
        <= (span.ended_at - span.started_at).total_seconds()
        <= MAX_SPAN_S,
    }
    if faults := [fault for fault, holds in holds_unless.items() if not holds]:
        raise InputError(f"The message {span.key} is unsound: {'; '.join(faults)}.")
