"""What materials look like in the infrared.

Band positions are the published ones. Widths, depths, brightness and mass are plausible choices.
"""

from dataclasses import dataclass, replace

import numpy as np

from beltline.spectra.arrays import Floats

Bands = tuple[tuple[float, float, float], ...]  # centre in nm, sigma in nm, absorbance

MID_WAVE_NM = 2600  # carbon black hides the overtones below this, but not the fundamentals
CONTINUUM_NM = (900, 1300, 1700, 2500, 2800, 5300)

# fmt: off
PE: Bands = ((1170, 16, .12), (1212, 17, .60), (1392, 14, .30), (1418, 16, .34), (1540, 14, .12),
             (1730, 20, 1.3), (1763, 14, .9), (2310, 25, 1.8), (3420, 30, 1.3), (3510, 25, 1.0))
PP: Bands = ((1153, 12, .20), (1194, 14, .52), (1218, 15, .30), (1390, 20, .42), (1416, 18, .14),
             (1635, 14, .12), (1703, 16, 1.1), (1726, 18, .9), (2300, 35, 1.7),
             (3385, 26, 1.1), (3428, 26, 1.0), (3490, 26, .7), (3675, 20, .3))
PET: Bands = ((1128, 15, .24), (1175, 18, .10), (1415, 24, .20), (1660, 16, 1.0), (1720, 22, .4),
              (1908, 18, .4), (2132, 18, .7), (2255, 25, 1.2))
PS: Bands = ((1143, 14, .42), (1205, 18, .16), (1410, 26, .17), (1645, 14, .25), (1680, 15, 1.1),
             (2165, 22, 1.1), (3268, 22, .5), (3305, 22, .7), (3422, 26, .9), (3510, 22, .4))
ABS: Bands = (*PS, (1735, 20, .3), (4468, 18, .45))  # the last is nitrile
PA: Bands = ((1205, 20, .40), (1395, 20, .20), (1500, 32, .50), (1560, 30, .35), (1720, 24, .9),
             (2050, 26, 1.1), (3010, 50, 1.1), (3250, 30, .3), (3412, 28, .9), (3498, 24, .6))
PC: Bands = ((1132, 14, .28), (1187, 16, .26), (1385, 24, .20), (1668, 20, 1.0), (2140, 22, .9),
             (3285, 26, .3), (3368, 24, .9), (3482, 22, .35))
WATER: Bands = ((970, 30, .03), (1190, 40, .05), (1450, 50, .6), (1930, 55, 1.0), (2950, 130, 2.0))
CELLULOSE: Bands = ((1205, 32, .14), (1365, 18, .08), (1485, 60, .55), (1580, 45, .25))
LIGNIN: Bands = ((1445, 25, .15), (1672, 18, .12))
PAINT: Bands = ((1185, 22, .10), (1420, 30, .10), (1690, 24, .35))
LACQUER: Bands = ((1135, 16, .04), (1195, 18, .04), (1430, 22, .05), (1668, 18, .16))
FERRIC: Bands = ((910, 120, .55), (1450, 45, .12))
CLAY: Bands = ((1412, 14, .12), (1460, 40, .05))
RUBBER: Bands = ((1195, 22, .10), (1390, 26, .08), (1715, 24, .3), (3420, 45, .3))
# fmt: on


@dataclass(frozen=True)
class Material:
    name: str  # the class, which several materials may share
    continuum: tuple[float, ...]  # reflectance at `CONTINUUM_NM`; the last value goes on
    bands: Bands = ()
    kg_m2: float = 1.0
    overtones: float = 1.0  # the strength of the bands below `MID_WAVE_NM`
    gloss: float = 0.1  # how uneven facets make its brightness
    finish: str | None = None  # "white" or "clear", for PP that has a melt flow rate

    def reflectance(self, wavelength_nm: Floats, depths: Floats | float = 1.0) -> Floats:
        """`depths` scales each band, or all of them."""
        knots_nm = CONTINUUM_NM[: len(self.continuum)]
        hidden = np.where(wavelength_nm < MID_WAVE_NM, self.overtones, 1)
        absorbed = hidden * absorbance(self.bands, wavelength_nm, depths)
        spectrum: Floats = np.interp(wavelength_nm, knots_nm, self.continuum) * np.exp(-absorbed)
        return spectrum


def absorbance(bands: Bands, axis: Floats, depths: Floats | float = 1.0) -> Floats:
    centre, sigma, depth = np.reshape(bands, (-1, 3)).T
    total: Floats = np.exp(-0.5 * ((axis[:, None] - centre) / sigma) ** 2) @ (depth * depths)
    return total


BELT = Material("belt", (0.045, 0.045, 0.047, 0.045, 0.04), RUBBER, overtones=0.05)

WHITE_PP = Material("PP", (0.68, 0.64, 0.56), PP, 0.9, finish="white")
CLEAR_PP = Material("PP", (0.27, 0.26, 0.23), PP, 0.9, overtones=1.3, gloss=0.15, finish="clear")
HDPE = Material("HDPE", (0.62, 0.58, 0.50), PE, 1.2)
CLEAR_PET = Material("PET", (0.26, 0.25, 0.23), PET, 0.8, gloss=0.15)
WHITE_PS = Material("PS", (0.62, 0.60, 0.55), PS, 0.6)
PAPER = Material("paper", (0.72, 0.70, 0.62), CELLULOSE, 0.4)

# Shredded car parts: as dark as the belt in the short-wave infrared. A few are grey.
BLACK = {
    name: Material(name, (*BELT.continuum[:4], 0.13, 0.15), bands, kg_m2, overtones=0.05)
    for name, bands, kg_m2 in (("ABS", ABS, 2.6), ("PA", PA, 3.2), ("PC", PC, 3), ("PP", PP, 2.3))
}
GREY = {
    name: replace(black, continuum=(0.2, 0.2, 0.18, 0.14, 0.13, 0.15), overtones=0.5)
    for name, black in BLACK.items()
}

# Bare metals have no bands here, and differ only in brightness and slope. Paint hides its ground.
SCRAP = {
    material.name: material
    for material in (
        Material("steel", (0.20, 0.245, 0.28), (), 30, gloss=0.25),
        Material("aluminium", (0.47, 0.55, 0.56), ((830, 90, 0.1),), 8, gloss=0.25),
        Material("copper", (0.50, 0.56, 0.60), (), 14, gloss=0.25),
        Material("dark rust", (0.14, 0.16, 0.17), FERRIC, 30, overtones=0.6),
        Material("light rust", (0.28, 0.36, 0.37), FERRIC, 30),
        Material("painted metal", (0.42, 0.40, 0.37), PAINT, 16),
        Material("drink can", (0.45, 0.52, 0.53), LACQUER, 1.5, gloss=0.25),
        Material("stone", (0.33, 0.37, 0.39), CLAY, 35),
        Material("wood", (0.62, 0.60, 0.50), CELLULOSE + LIGNIN, 9),
        Material("painted wood", (0.55, 0.53, 0.46), (*PAINT, (1485, 60, 0.2)), 9),
        Material("plastic", (0.45, 0.43, 0.38), PP, 2.5),
        Material("rubber", (0.10, 0.10, 0.095), RUBBER, 7),
        Material("polystyrene foam", (0.80, 0.79, 0.76), PS, 0.5, overtones=0.35),
        Material("fabric", (0.55, 0.55, 0.50), CELLULOSE + PET, 0.8, overtones=0.5),
    )
}
