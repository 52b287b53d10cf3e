"""Spectra as another piece, another day or a line's camera might have given them."""

import numpy as np

from beltline.models.examples import Examples
from beltline.spectra.arrays import Floats, Integers

# Standard deviations, at a strength of 1.
SHIFT_BANDS = 0.5
TILT = 0.3  # of the spectrum's own spread, for each of a slope, a bow and a wave
GAIN = 0.3  # natural logarithm
PIXEL_NOISE = 0.01  # reflectance, after the mean over neighbours
BELT_BRIGHTNESS = 0.15  # at most


def draw_evenly(labels: Integers, count: int, rng: np.random.Generator) -> Integers:
    """About `count` positions, as many for each class, repeated only where a class is short."""
    present = np.unique(labels)
    each = [rng.permutation(np.flatnonzero(labels == label)) for label in present]
    return np.concatenate([np.resize(rows, count // len(present)) for rows in each])


def vary(examples: Examples, count: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
    """Shifted, tilted, brighter and darker copies, from barely changed to strongly so."""
    rows = draw_evenly(examples.labels, count, rng)
    spectra = examples.spectra[rows]
    strength = rng.uniform(0, 1.5, (len(rows), 1))

    def amount(size: float, columns: int = 1) -> Floats:
        return strength * rng.normal(0, size, (len(rows), columns))

    for camera in examples.bands.cameras:
        part = spectra[:, camera]
        place = np.linspace(-1, 1, part.shape[1])
        bends = np.polynomial.legendre.legvander(place, 3)[:, 1:].T
        shape = part - part.mean(axis=1, keepdims=True)
        part += amount(SHIFT_BANDS) * np.gradient(part, axis=1) + amount(TILT / 2) * place * shape
        part += shape.std(axis=1, keepdims=True) * (amount(TILT, len(bends)) @ bends)
    return spectra * np.exp(amount(GAIN)), examples.labels[rows]


def as_pixels(spectra: Floats, rng: np.random.Generator) -> Floats:
    """Clean spectra in shade, with belt mixed into some of them, and with a camera's noise."""
    count, bands = spectra.shape
    shade, mixed, noise = rng.random((3, count, 1))
    ends = rng.uniform(0, BELT_BRIGHTNESS, (count, 1)) * rng.uniform(0.7, 1, (count, 2))
    belt = ends @ np.linspace([1, 0], [0, 1], bands).T
    share = 0.6 * mixed**4
    seen: Floats = (1 - share) * (1 - 0.7 * shade**2) * spectra + share * belt
    seen += 1.5 * PIXEL_NOISE * noise**2 * rng.standard_normal(spectra.shape, np.float32)
    return seen
