"""Which bands a model reads, and the standard steps that make spectra comparable."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from beltline.errors import InputError
from beltline.spectra.arrays import Floats, Mask

FEWEST_BANDS = 3


@dataclass(frozen=True, eq=False)
class Bands:
    """An ascending axis, the places where one camera hands over to the next, and a selection."""

    axis: Floats  # nanometres, or Raman shift in cm⁻¹
    joins_nm: tuple[float, ...] = ()
    ranges_nm: tuple[tuple[float, float], ...] = ()  # none means every band

    def __post_init__(self) -> None:
        if self.axis.ndim != 1 or not (np.diff(self.axis) > 0).all():
            raise InputError("The bands must be in ascending order, and none may repeat.")
        if self.selected.sum() < FEWEST_BANDS:
            raise InputError(
                f"A model needs at least {FEWEST_BANDS} bands, but {self.selected.sum()} of the "
                f"{len(self.axis)} are left. Check the spectra and the wavelength ranges."
            )
        if any(camera.stop - camera.start < FEWEST_BANDS for camera in self.cameras):
            raise InputError(
                f"The joins at {self.joins_nm} nm leave a camera fewer than {FEWEST_BANDS} bands."
            )

    @cached_property
    def selected(self) -> Mask:
        inside = [(low <= self.axis) & (self.axis <= high) for low, high in self.ranges_nm]
        return np.logical_or.reduce(inside) if inside else np.ones(len(self.axis), bool)

    @cached_property
    def cameras(self) -> list[slice]:
        """The bands of each camera that has any selected."""
        edges = [0, *np.searchsorted(self.axis, sorted(self.joins_nm)).tolist(), len(self.axis)]
        return [slice(*pair) for pair in pairwise(edges) if self.selected[slice(*pair)].any()]

    def standardise(self, values: Floats) -> Floats:
        """SNV for each camera, then band selection, then joining. A spectrum is a row."""
        return np.hstack([snv(values[:, part])[:, self.selected[part]] for part in self.cameras])


def snv(values: Floats) -> Floats:
    """Standard normal variate of each row. A flat row gives zeros."""
    return unit_rms(values - values.mean(axis=1, keepdims=True))


def unit_rms(values: Floats) -> Floats:
    """Each row divided by its root mean square. A row of zeros stays one."""
    size = np.sqrt(np.vecdot(values, values) / values.shape[1])[:, None]
    scaled: Floats = values / np.where(size > 0, size, 1)
    return scaled


def has_shape(values: Floats) -> Mask:
    """False for each row that is flat, or holds a NaN or an infinity."""
    low, high = values.min(axis=1), values.max(axis=1)
    with np.errstate(invalid="ignore"):
        shaped: Mask = high - low > 1e-5 * np.maximum(high, -low)
    return shaped


def savitzky_golay(bands: int, window: int, derivative: int = 0) -> Floats:
    """The filter as a matrix that multiplies spectra from the right, so that it can be folded."""
    from scipy.signal import savgol_filter

    window = min(window, bands - 1 + bands % 2)
    matrix: Floats = savgol_filter(np.eye(bands), window, min(3, window - 1), derivative, axis=1)
    return matrix


def noise_level(values: Floats) -> Floats:
    """The standard deviation of each row's band-to-band noise, unswayed by a few sharp features."""
    wiggles = np.abs(np.diff(values, 2, axis=1))
    middle = wiggles.shape[1] // 2
    median: Floats = np.partition(wiggles, middle, axis=1)[:, middle]
    return median / (0.6745 * math.sqrt(6))
