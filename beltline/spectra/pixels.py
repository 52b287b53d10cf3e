"""The foreground of a stretch of belt, packed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from beltline.spectra.arrays import Floats, Mask

REFLECTANCE_SCALE = 10_000
UNUSABLE = -32_768  # stands for a saturated or missing reading, and spoils its whole pixel


@dataclass(frozen=True)
class Pixels:
    mask: Mask  # (rows, columns)
    # (bands, pixels), in ten-thousandths. Pixels are in the order of `np.nonzero(mask)`. With bands
    # first, a camera's lines are packed without a transpose and loops vectorise along pixels.
    reflectance: NDArray[np.int16]
    wavelength_nm: Floats  # ascending, and may have gaps
