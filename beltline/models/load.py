"""The load in a recorded capture: where it lies on the belt, and its pixels."""

import logging
from collections.abc import Iterator

import numpy as np
from scipy import ndimage
from tqdm import tqdm

from beltline.errors import InputError
from beltline.formats.capture import Capture
from beltline.spectra.arrays import Integers, Mask
from beltline.spectra.belt import REACH_ROWS, Belt, foreground, probe_bands
from beltline.spectra.belt_learning import LEAST_SIDE_ROWS, learn_belt
from beltline.spectra.calibration import Calibration
from beltline.spectra.pixels import Pixels

log = logging.getLogger(__name__)

BLOCK_ROWS = 32
STRETCH_ROWS = 256  # for learning the belt
LEAST_PIECE_PX = 10
SIDES_IN_DOUBT = (
    "%s shows its belt for only %d lines, too few to tell the conveyor's sides from pieces along "
    "the edge. Left out as sides: %d columns on the left and %d on the right. If pieces lie "
    "there, record at least %d lines."
)


def find_belt(capture: Capture, calibration: Calibration, step_rows: int = 0) -> Belt | None:
    """From the first stretch that shows it. With `step_rows`, stretches start that far apart."""
    bands = probe_bands(len(capture.wavelength_nm))
    for first in range(0, capture.lines, max(step_rows, STRETCH_ROWS)):
        rows = capture.rows(first, min(first + STRETCH_ROWS, capture.lines))
        if belt := learn_belt(calibration.reflectance(rows, bands), None):
            left, right = belt.columns[0], capture.samples - belt.columns[1]
            if len(rows) < LEAST_SIDE_ROWS and (left or right):
                log.warning(SIDES_IN_DOUBT, capture.path, len(rows), left, right, LEAST_SIDE_ROWS)
            return belt
    return None


def find_load(capture: Capture, calibration: Calibration) -> Mask | None:
    """What is not belt, or None if no belt can be seen."""
    if (belt := find_belt(capture, calibration)) is None:
        return None
    load = np.empty((capture.lines, capture.samples), bool)
    for start, stop in _blocks(capture, "Finding pieces in"):
        first, last = max(start - REACH_ROWS, 0), min(stop + REACH_ROWS, capture.lines)
        contrast = belt.contrast(capture.rows(first, last), calibration)
        missing = (REACH_ROWS - (start - first), REACH_ROWS - (last - stop))
        load[start:stop] = foreground(np.pad(contrast, (missing, (0, 0)), "edge"))[0]
    return load


def label_pieces(capture: Capture, load: Mask | None, whole_frame: bool) -> Integers:
    """A label image in which all but the specks of the load is 1."""
    if whole_frame:
        return np.ones((capture.lines, capture.samples), np.uint8)
    if load is not None:
        regions, _ = ndimage.label(load)
        pieces: Mask = load & (np.bincount(regions.ravel()) >= LEAST_PIECE_PX)[regions]
        if pieces.any():
            return pieces.astype(np.uint8)
    raise InputError(
        f"Found no pieces on a belt in {capture.path}. Record them with belt showing between "
        "them, or give --labels, or --whole-frame if the material fills the picture."
    )


def read_pixels(capture: Capture, calibration: Calibration, mask: Mask) -> Pixels:
    packed = [
        calibration.pack(capture.rows(start, stop), mask[start:stop])
        for start, stop in _blocks(capture, "Reading")
        if mask[start:stop].any()
    ]
    return Pixels(mask, np.hstack(packed), capture.wavelength_nm)


def _blocks(capture: Capture, task: str) -> Iterator[tuple[int, int]]:
    starts = range(0, capture.lines, BLOCK_ROWS)
    for start in tqdm(starts, f"{task} {capture.path.name}", delay=2, leave=False):
        yield start, min(start + BLOCK_ROWS, capture.lines)
