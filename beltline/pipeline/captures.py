"""A recorded capture as a run of strips."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np

from beltline.formats.capture import Capture
from beltline.models.load import find_belt
from beltline.pipeline.blocks import Block
from beltline.pipeline.cutter import Cutter, Cutting
from beltline.schemas.records import Strip
from beltline.spectra.belt import Belt
from beltline.spectra.calibration import Calibration

SURVEYED_STRETCHES = 8


def survey_belt(capture: Capture, kept: Belt | None) -> Belt | None:
    """The belt model to start with. Unlike a camera, a file can be searched ahead for its belt."""
    if kept:
        return kept
    calibration = Calibration.from_references(capture.dark, capture.white)
    return find_belt(capture, calibration, capture.lines // SURVEYED_STRETCHES)


def cut_capture(
    capture: Capture, cutter: Cutter, cutting: Cutting, started_at: datetime
) -> Iterator[Strip]:
    for first in range(0, capture.lines, cutting.strip_rows):
        rows = capture.rows(first, min(first + cutting.strip_rows, capture.lines))
        time_s = started_at.timestamp() + (first + np.arange(len(rows))) / cutting.line_rate_hz
        yield from cutter.push(Block(rows, time_s, np.full(len(rows), np.nan)))
    yield from cutter.finish()
