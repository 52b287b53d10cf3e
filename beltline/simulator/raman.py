"""Pellets under a Raman probe. Peak positions are the published ones; heights are plausible."""

import numpy as np

from beltline.spectra.arrays import Floats

Peaks = tuple[tuple[float, float, float], ...]  # centre and half width in cm⁻¹, height

SHIFT_PER_CM = np.arange(700.0, 1801.0, 2)

# fmt: off
CRYSTALLINE_PE: Peaks = ((1062, 5, .75), (1128, 5, .85), (1170, 5, .12), (1295, 4, 1.2),
                         (1370, 7, .06), (1416, 5, .55), (1440, 7, .7), (1460, 9, .35))
AMORPHOUS_PE: Peaks = ((890, 25, .05), (1080, 18, .25), (1303, 14, .45), (1440, 13, .7),
                       (1460, 12, .35))
PP: Peaks = ((809, 5, .9), (841, 5, .8), (900, 6, .1), (973, 5, .4), (998, 5, .2), (1036, 6, .2),
             (1152, 6, .5), (1168, 5, .25), (1220, 6, .2), (1330, 7, .65), (1360, 6, .25),
             (1436, 7, .4), (1459, 7, .8))
# fmt: on
CRYSTALLINITY = {"HDPE": 0.70, "LDPE": 0.47}  # which is all that tells the two apart
CRYSTALLINITY_SD = 0.045
READ_NOISE = 12  # counts
SPIKES = 0.3  # cosmic rays in a reading, on average


def pellet_spectrum(material: str, rng: np.random.Generator) -> Floats:
    """The mean counts that one pellet gives: HDPE, LDPE or PP."""
    axis = SHIFT_PER_CM + rng.normal(0, 0.7)  # the laser drifts
    if material == "PP":
        peaks = _peaks(PP, axis, rng)
    else:
        ordered = rng.normal(CRYSTALLINITY[material], CRYSTALLINITY_SD)
        peaks = ordered * _peaks(CRYSTALLINE_PE, axis, rng)
        peaks += (1 - ordered) * _peaks(AMORPHOUS_PE, axis, rng)
    hump = np.exp(-0.5 * ((axis - rng.uniform(600, 1700)) / rng.uniform(400, 900)) ** 2)
    fluorescence = rng.lognormal(0, 0.9) * hump
    counts: Floats = rng.lognormal(np.log(2000), 0.4) * (peaks + fluorescence)  # by its focus
    return counts


def read_probe(spectrum: Floats, rng: np.random.Generator) -> Floats:
    """One exposure, with shot noise, read noise and cosmic spikes."""
    counts = rng.poisson(spectrum) + rng.normal(500, READ_NOISE, len(spectrum))
    hit = rng.integers(len(counts), size=rng.poisson(SPIKES))
    counts[hit] += rng.uniform(2000, 20_000, len(hit))
    return counts.round()


def _peaks(peaks: Peaks, axis: Floats, rng: np.random.Generator) -> Floats:
    centre, half_width, height = np.transpose(peaks)
    lorentzians = 1 / (1 + ((axis[:, None] - centre) / half_width) ** 2)
    total: Floats = lorentzians @ (height * rng.lognormal(0, 0.05, len(peaks)))  # orientation
    return total
