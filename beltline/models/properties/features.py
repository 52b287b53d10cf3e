"""From spectra to what a regressor reads."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from scipy.ndimage import gaussian_filter1d

from beltline.spectra.arrays import Floats, Integers
from beltline.spectra.preprocessing import Bands, savitzky_golay, snv

WINDOWS = {1: 13, 2: 15}  # bands, for each derivative
LOCAL_SHARE = 0.05  # of a camera's bands: about the width of one absorption

Step = Callable[[Floats, Floats], Floats]  # of one camera's spectra, and their training mean

_filter = lru_cache(savitzky_golay)


def _snv(spectra: Floats, _: Floats) -> Floats:
    return snv(spectra)


def _msc(spectra: Floats, reference: Floats) -> Floats:
    """Multiplicative signal correction: undo the offset and gain that best fit the reference."""
    shape, centred = reference - reference.mean(), spectra - spectra.mean(axis=1, keepdims=True)
    gain = centred @ shape / (shape @ shape)
    corrected: Floats = centred / np.where(gain == 0, 1, gain)[:, None] + reference.mean()
    return corrected


def _derivative(spectra: Floats, _: Floats, order: int) -> Floats:
    return spectra @ _filter(spectra.shape[1], WINDOWS[order], order)


def _local(spectra: Floats, _: Floats) -> Floats:
    """SNV in a moving window. It keeps the shape of each absorption, and forgets its depth."""
    width = LOCAL_SHARE * spectra.shape[1]
    detail = spectra - gaussian_filter1d(spectra, width)
    power = gaussian_filter1d(detail**2, width) + 1e-3 * np.mean(detail**2, axis=1, keepdims=True)
    scaled: Floats = detail / np.sqrt(power + 1e-30)
    return scaled


_d1, _d2 = partial(_derivative, order=1), partial(_derivative, order=2)

PAPER_PIPELINES: dict[str, tuple[Step, ...]] = {
    "snv": (_snv,),
    "snv-d1": (_snv, _d1),
    "snv-d2": (_snv, _d2),
    "msc": (_msc,),
    "msc-d1": (_msc, _d1),
    "msc-d2": (_msc, _d2),
}
PIPELINES = PAPER_PIPELINES | {"d2-snv": (_d2, _snv), "d1-local": (_d1, _local)}


def preprocess(bands: Bands, spectra: Floats, pipeline: str, reference: Floats) -> Floats:
    """Each camera on its own, then the selected bands, joined."""
    parts = []
    for camera in bands.cameras:
        part = spectra[:, camera]
        for step in PIPELINES[pipeline]:
            part = step(part, reference[camera])
        parts.append(part[:, bands.selected[camera]])
    return np.hstack(parts)


@dataclass(frozen=True)
class Scaling:
    """Some of the preprocessed bands, centred and scaled, and perhaps projected."""

    columns: Integers
    centre: Floats
    gain: Floats
    projection: Floats | None = None

    def __call__(self, preprocessed: Floats) -> Floats:
        scaled = (preprocessed[:, self.columns] - self.centre) * self.gain
        return scaled if self.projection is None else scaled @ self.projection


def standardising(preprocessed: Floats, columns: Integers | None = None) -> Scaling:
    columns = np.arange(preprocessed.shape[1]) if columns is None else columns
    spread = preprocessed[:, columns].std(axis=0)
    gain = 1 / (spread + 1e-6 * spread.mean() + 1e-30)
    return Scaling(columns, preprocessed[:, columns].mean(axis=0), gain)
