"""Made-up plastics whose truth is known, as spectra and as pixels."""

from functools import cache

import numpy as np

from beltline.models.training import train_on_spectra
from beltline.spectra.pixels import REFLECTANCE_SCALE, Pixels

NM = np.linspace(1000, 1700, 100)
DIPS_NM = {"PE": (1212, 1418), "PET": (1130, 1660), "PP": (1190, 1385), "PA": (1500, 1570)}
CLASSES = ("PE", "PET", "PP")


def spectrum(name, nm=NM):
    return 0.6 * np.exp(-sum(0.7 * np.exp(-(((nm - dip) / 28) ** 2)) for dip in DIPS_NM[name]))


def table(names=CLASSES, each=8, seed=0, nm=NM):
    rng, labels = np.random.default_rng(seed), np.repeat(names, each)
    depth, gain = rng.uniform(0.7, 1.3, (2, len(labels), 1))
    return gain * np.array([spectrum(name, nm) for name in labels]) ** depth, labels


def photograph(picture, names=CLASSES, noise=0.015, nm=NM, seed=0):
    """The pixels of a picture in which 0 is belt and 1 is `names[0]`."""
    mask = picture > 0
    values = np.array([spectrum(name, nm) for name in names])[picture[mask] - 1]
    return pack(mask, values + np.random.default_rng(seed).normal(0, noise, values.shape), nm)


def pack(mask, values, nm=NM):
    return Pixels(mask, np.ascontiguousarray(values.T * REFLECTANCE_SCALE, np.int16), nm)


def squares(labels, side=6):
    """A row of separate squares, and the square that each of their pixels belongs to."""
    numbers = np.kron(np.arange(len(labels)) + 1, np.r_[np.ones(side, int), 0])
    numbers = np.tile(numbers, (side, 1))
    return np.r_[0, labels][numbers], numbers[numbers > 0] - 1


@cache
def model():
    return train_on_spectra(NM, *table())
