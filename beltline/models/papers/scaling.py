"""The papers' two ways of making spectra comparable: SNV, and standardising each band."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from beltline.models.methods import Weights
from beltline.spectra.arrays import Floats, Integers, Mask
from beltline.spectra.pixels import REFLECTANCE_SCALE, UNUSABLE, Pixels
from beltline.spectra.preprocessing import Bands
from beltline.spectra.resampling import resample
from beltline.spectra.surroundings import Surroundings, surround

BLOCK = 400  # pixels whose spectra stay in the processor's cache


@dataclass(frozen=True)
class Scaling:
    bands: Bands
    snv: bool
    centre: Floats | float = 0.0  # of each selected band, after any SNV
    spread: Floats | float = 1.0

    @classmethod
    def load(cls, bands: Bands, weights: Weights) -> Self:
        return cls(bands, bool(weights["snv"]), weights["centre"], weights["spread"])

    @property
    def weights(self) -> Weights:
        return {
            "snv": np.array(self.snv),
            "centre": np.array(self.centre, np.float32),
            "spread": np.array(self.spread, np.float32),
        }

    def of_spectra(self, spectra: Floats) -> Floats:
        spectra = spectra.astype(np.float32, copy=False)
        if self.snv:
            spectra = self.bands.standardise(spectra)
        elif self.bands.ranges_nm:
            spectra = spectra[:, self.bands.selected]
        return (spectra - self.centre) / self.spread

    def of_pixels(self, pixels: Pixels, chosen: Integers) -> Floats:
        """(chosen pixels, selected bands)"""
        scaled = np.empty((len(chosen), self.bands.selected.sum()), np.float32)
        for start in range(0, len(chosen), BLOCK):
            stored = pixels.reflectance.take(chosen[start : start + BLOCK], axis=1)
            spectra = stored.T * np.float32(1 / REFLECTANCE_SCALE)
            spectra = resample(spectra, pixels.wavelength_nm, self.bands)
            scaled[start : start + BLOCK] = self.of_spectra(spectra)
        return scaled


def surround_usable(pixels: Pixels, rings: int) -> tuple[Surroundings, Mask]:
    """An unusable pixel is a hole in its region, which its neighbours fill."""
    usable = pixels.reflectance.min(axis=0) != UNUSABLE
    mask = pixels.mask.copy()
    mask[pixels.mask] = usable
    return surround(mask, rings), usable
