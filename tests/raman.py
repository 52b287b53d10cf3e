"""Simulated Raman spectra: Lorentzian bands on fluorescence, with noise."""

from functools import cache

import numpy as np

from beltline.models.training import train_on_spectra

AXIS = np.arange(600.0, 1800, 2)
PE = {1063: 0.6, 1129: 0.5, 1295: 1.0, 1440: 0.7, 1460: 0.4}
BANDS = {
    "HDPE": PE | {1416: 0.45},
    "LDPE": PE | {1080: 0.25},
    "PP": {809: 1.0, 841: 0.8, 973: 0.4, 1152: 0.5, 1330: 0.6, 1458: 0.8},
    "PS": {620: 0.2, 1001: 1.0, 1031: 0.3, 1602: 0.3},
}
FOREIGN = {"POM": {919: 1.0, 1092: 0.3, 1338: 0.2, 1491: 0.4}, "PVC": {637: 1, 695: 0.7, 1432: 0.5}}


def spectrum(material, seed=0, axis=AXIS, strength=2000):
    rng = np.random.default_rng(seed)
    bands = (BANDS | FOREIGN)[material].items()
    peaks = sum(height / (1 + ((axis - centre) / 6) ** 2) for centre, height in bands)
    glow = rng.uniform(0, 3000) * np.exp(-(((axis - rng.uniform(500, 2500)) / 900) ** 2))
    return strength * peaks + glow + rng.normal(500, 15, len(axis))


def table(each=10):
    names = np.repeat(list(BANDS), each)
    return np.array([spectrum(name, 10**6 + seed) for seed, name in enumerate(names)]), names


@cache
def model(method="logistic"):
    return train_on_spectra(AXIS, *table(), sensor="raman", method=method)
