"""A capture as a colour picture."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from beltline.errors import InputError
from beltline.formats.capture import Capture
from beltline.models.labelling.mapping import BLOCK_ROWS
from beltline.spectra.arrays import Floats
from beltline.spectra.calibration import Calibration

RGB_NM = (650, 550, 450)
NEAR_NM = 50


def colour_weights(wavelength_nm: Floats, colour_nm: Sequence[float] | None = None) -> Floats:
    """(3, bands): the bands at `colour_nm`, else true colour, else the thirds of the spectrum."""
    distance = np.abs(np.subtract.outer(colour_nm or RGB_NM, wavelength_nm))
    if (distance.min(axis=1) <= NEAR_NM).all():
        chosen = distance == distance.min(axis=1, keepdims=True)
    elif colour_nm:
        missing = colour_nm[distance.min(axis=1).argmax()]
        raise InputError(
            f"--colour asks for {missing:g} nm, but no band lies within {NEAR_NM} nm of it. "
            f"The bands run from {wavelength_nm[0]:g} to {wavelength_nm[-1]:g} nm."
        )
    else:
        bands = len(wavelength_nm)
        chosen = (3 * np.arange(bands) // bands == np.c_[[2, 1, 0]]) | (bands < 3)
    weights: Floats = (chosen / chosen.sum(axis=1, keepdims=True)).astype(np.float32)
    return weights


def read_colours(
    capture: Capture, calibration: Calibration, weights: Floats, rows: slice
) -> Floats:
    """Reflectance as (rows, columns, 3). Glare stays bright, and a missing reading is black."""
    bands = np.flatnonzero(weights.any(axis=0))
    blocks = []
    for start in range(rows.start, rows.stop, BLOCK_ROWS):
        raw = capture.rows(start, min(start + BLOCK_ROWS, rows.stop))
        values = calibration.reflectance(raw, bands)
        blocks.append((weights[:, bands] @ np.where(np.isfinite(values), values, 0)).mT)
    return np.concatenate(blocks)


def stretch(colours: Floats) -> NDArray[np.uint8]:
    """Fill the range of each channel, with a gamma that lifts dark pieces off the belt."""
    low, high = np.percentile(colours, [0.5, 99.5], axis=(0, 1))
    scaled = ((colours - low) / np.maximum(high - low, 0.02)).clip(0, 1)
    picture: NDArray[np.uint8] = (255 * scaled**0.7).astype(np.uint8)
    return picture
