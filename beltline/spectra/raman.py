"""Raman spectra without their cosmic spikes, fluorescence and exposure time."""

import numpy as np

from beltline.spectra.arrays import Floats
from beltline.spectra.preprocessing import snv

STIFFNESS_CM = 40  # the baseline cannot bend within this span, so it passes under peaks
BLUR_CM = 4  # forgives a shift of this size between instruments


def isolate_peaks(axis: Floats, values: Floats) -> Floats:
    """Each row's peaks, on a square-root scale so that the weak ones count too."""
    from pybaselines import Baseline
    from scipy.ndimage import gaussian_filter1d, median_filter

    step = float(np.median(np.diff(axis)))
    despiked = snv(median_filter(values.astype(float), (1, 3), mode="mirror"))
    fitter, stiffness = Baseline(), (STIFFNESS_CM / step) ** 4
    peaks = np.zeros_like(despiked)
    for row in np.flatnonzero(despiked.any(axis=1)):
        peaks[row] = despiked[row] - fitter.asls(despiked[row], lam=stiffness, p=0.01)[0]
    return snv(np.sqrt(gaussian_filter1d(peaks, BLUR_CM / step, axis=1).clip(0)))
