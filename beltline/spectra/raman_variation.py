"""Clean Raman spectra as another piece or another instrument might have given them."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from beltline.spectra.arrays import Floats
from beltline.spectra.preprocessing import unit_rms
from beltline.spectra.raman_cleaning import BLUR, STEP
from beltline.spectra.raman_matching import slide

SHIFT = 3 / STEP  # a standard deviation: what alignment leaves over
RESOLUTION = 6 / STEP  # at most this much more blur
RESPONSE = 0.2  # natural logarithm, for each of a slope, a bow and a wave in sensitivity
# The largest, against the spectrum's root mean square. Most copies get far less.
STRAY_BAND = 3.0  # of a pigment, a filler or dirt
NOISE = 0.5


def vary(peaks: Floats, rng: np.random.Generator) -> Floats:
    count, points = peaks.shape
    grid = np.arange(points, dtype=np.float32)

    def between(low: float, high: float) -> Floats:
        return rng.uniform(low, high, (count, 1)).astype(np.float32)

    varied = slide(peaks.astype(np.float32), rng.normal(0, SHIFT, size=len(peaks)))
    varied += between(-0.3, 1) * (gaussian_filter1d(varied, RESOLUTION) - varied)
    bends = np.cos(np.outer([1, 2, 3], np.pi * grid / points), dtype=np.float32)
    varied *= np.exp(RESPONSE * rng.standard_normal((count, len(bends)), np.float32) @ bends)
    varied = unit_rms(varied)
    for _ in range(2):
        apart = (grid - between(0, points)) / between(6 / STEP, 20 / STEP)
        varied += STRAY_BAND * between(0, 1) ** 3 * np.exp(-0.5 * np.minimum(apart**2, 50))
    noise = gaussian_filter1d(rng.standard_normal(peaks.shape, np.float32), BLUR / STEP)
    varied += NOISE * between(0, 1) ** 2 * noise
    return varied
