"""Polypropylene with known melt flow rates: as spectra, and as objects on a small belt."""

from functools import cache

import numpy as np
from scipy import ndimage

from beltline.models.properties.samples import gather_samples
from beltline.models.properties.training import train_property
from beltline.spectra.preprocessing import Bands
from tests import belts

NM = belts.NM
SIGN = np.exp(-(((NM - 1290) / 30) ** 2))  # the band that follows the rate


def spectra(rates, clear=False, blur=0.1, seed=0):
    """`blur` is how far the spectrum strays from the log rate. Clear PP is dark, and reversed."""
    rng, clear = np.random.default_rng(seed), np.broadcast_to(clear, len(rates))[:, None]
    seen = np.log(np.divide(rates, 15))[:, None] + rng.normal(0, blur, (len(rates), 1))
    level = np.where(clear, 0.5, 1) * rng.uniform(0.9, 1.1, seen.shape)
    shape = belts.SPECTRA["PP"] * (1 + np.where(clear, -0.03, 0.03) * seen * SIGN)
    return level * (shape + rng.normal(0, 0.0007, shape.shape))


def rates(count, seed=0):
    return 15 * np.random.default_rng(seed + 100).lognormal(0, 0.9, count)


def samples(count=60, finishes=False, blur=0.1, seed=0):
    values, clear = rates(count, seed), finishes & (np.arange(count) % 2 == 1)
    names = np.where(clear, "clear", "white") if finishes else None
    measured = spectra(values, clear, blur, seed)
    return gather_samples(Bands(NM), measured, values, None, names, target="mfr")


@cache
def model(count=60, finishes=False, blur=0.1):
    return train_property(samples(count, finishes, blur))


def record(picture, object_spectra, seed=0):
    """Raw counts in which the PP objects, from the top left, have these spectra."""
    regions, _ = ndimage.label(picture == belts.PP)
    tints = np.vstack([np.ones(len(NM)), object_spectra / belts.SPECTRA["PP"]])
    return belts.expose(belts.reflectance(picture, seed) * tints[regions].transpose(0, 2, 1), seed)
