"""A line-scan camera over a simulated belt."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from beltline.simulator.materials import BELT
from beltline.simulator.pieces import Piece
from beltline.spectra.arrays import Array, Floats, Integers

FULL_SCALE = 4095
DARK_COUNTS = 200
WHITE_COUNTS = 3200  # above the dark, at the best band in the middle of the belt
REFERENCE_LINES = 100  # averaged into each reference
BLUR_PX = 0.7  # the sigma of the optics
MARGIN_PX = 3  # the blur reaches no further
BELT_TEXTURE = 0.06


@dataclass(frozen=True)
class Optics:
    """A camera. Its pixels are square, so the belt moves by one of them in each line."""

    columns: int
    bands: int
    range_nm: tuple[float, float]
    pixel_mm: float
    line_rate_hz: float
    read_noise: float = 6  # counts
    downstream_mm: float = 0  # from the first camera of its rig

    @property
    def wavelength_nm(self) -> Floats:
        return np.linspace(*self.range_nm, self.bands).round(2)

    @property
    def width_mm(self) -> float:
        return self.columns * self.pixel_mm

    @property
    def belt_speed_m_s(self) -> float:
        return self.pixel_mm * self.line_rate_hz / 1000

    def pixel_at(self, place_mm: complex) -> tuple[float, float]:
        """Row and column, with whole numbers at the centres of pixels."""
        place = (place_mm + self.downstream_mm) / self.pixel_mm
        return place.real - 0.5, place.imag - 0.5


FX17 = Optics(640, 224, (935, 1720), pixel_mm=1.5, line_rate_hz=670)


@dataclass(frozen=True)
class Scan:
    raw: NDArray[np.uint16]  # (rows, bands, columns)
    owner: Integers  # (rows, columns): 0 on the belt, and n on the nth piece


@dataclass(frozen=True)
class _Sprite:
    """A piece as one camera sees it."""

    number: int
    top: int
    columns: slice
    cover: Floats  # (rows, columns)
    shading: Floats
    spectrum: Floats


class Scanner:
    """Raw counts of the pieces that pass. They do not depend on how many rows are read at once."""

    def __init__(self, optics: Optics, pieces: Iterable[Piece], rng: np.random.Generator) -> None:
        self.optics, self.rows_read = optics, 0
        self._pieces = enumerate(pieces, start=1)
        self._sprites: list[_Sprite] = []
        self._front_row = -np.inf  # where the pieces that are yet to come may begin
        self._texture_rng, self._noise_rng = rng.spawn(2)
        self._belt = BELT.reflectance(optics.wavelength_nm).astype(np.float32)[:, None]

        shape = optics.bands, optics.columns
        along, across = (np.linspace(-1, 1, size) for size in shape)
        response = np.outer(1 - 0.6 * along**4, 1 - 0.25 * across**2) * rng.normal(1, 0.02, shape)
        self._gain = (WHITE_COUNTS * response).astype(np.float32)
        self._offset = rng.normal(DARK_COUNTS, 10, shape).astype(np.float32)
        self.dark, self.white = (
            self._expose(np.full((REFERENCE_LINES, *shape), level, np.float32)) for level in (0, 1)
        )

    @property
    def finished(self) -> bool:
        """Whether the last piece has passed."""
        return self._front_row == np.inf and not self._sprites

    def read(self, rows: int) -> Scan:
        start, stop = self.rows_read, self.rows_read + rows
        self._look_ahead(stop)
        texture = self._texture_rng.standard_normal((rows, 1, self.optics.columns), np.float32)
        scene = self._belt * (1 + BELT_TEXTURE * texture)
        owner = np.zeros((rows, self.optics.columns), np.int32)
        for sprite in self._sprites:
            first, last = max(start, sprite.top), min(stop, sprite.top + len(sprite.cover))
            if first < last:
                own, here = (slice(first - top, last - top) for top in (sprite.top, start))
                under, cover = scene[here, :, sprite.columns], sprite.cover[own, None]
                under += cover * (sprite.shading[own, None] * sprite.spectrum[:, None] - under)
                owner[here, sprite.columns][sprite.cover[own] > 0.5] = sprite.number
        self._sprites = [each for each in self._sprites if each.top + len(each.cover) > stop]
        self.rows_read = stop
        return Scan(self._expose(scene), owner)

    def _look_ahead(self, stop: int) -> None:
        while self._front_row < stop + MARGIN_PX:
            number, piece = next(self._pieces, (0, None))
            self._front_row = self.optics.pixel_at(piece.front_mm)[0] if piece else np.inf
            if piece:
                self._sprites.append(_sprite(number, piece, self.optics))

    def _expose(self, reflectance: Floats) -> NDArray[np.uint16]:
        light = reflectance * self._gain
        noise = self._noise_rng.standard_normal(light.shape, np.float32)
        noise *= np.sqrt(self.optics.read_noise**2 + 0.1 * light)  # ten electrons to a count
        counts: Array = (light + noise + self._offset).round().clip(0, FULL_SCALE)
        return counts.astype(np.uint16)


def _sprite(number: int, piece: Piece, optics: Optics) -> _Sprite:
    row, column = optics.pixel_at(piece.centre_mm)
    reach = piece.reach_mm / optics.pixel_mm + MARGIN_PX
    rows = np.arange(int(np.ceil(row - reach)), int(row + reach) + 1)
    columns = np.arange(max(int(column - reach), 0), min(int(column + reach) + 1, optics.columns))
    away_mm = np.add.outer(rows - row, 1j * (columns - column)) * optics.pixel_mm
    edge_mm = piece.edge_mm(away_mm)
    inside_px = (edge_mm - abs(away_mm)) / optics.pixel_mm
    cover = (1 + np.tanh(0.85 * inside_px / BLUR_PX)) / 2  # within 1% of a Gaussian's edge

    # It is darker towards its rim, and has facets that face the lamp or turn from it.
    rng = np.random.default_rng([piece.seed, 1])
    waves = rng.normal(0, 2.5, (4, 2)) @ [1, 1j] / piece.radius_mm
    facets = np.cos(np.multiply.outer(away_mm, waves).real + rng.uniform(0, 2 * np.pi, 4)).sum(-1)
    rim = 1 - 0.2 * np.minimum(abs(away_mm) / edge_mm, 1) ** 2
    shading = rim * np.exp(piece.material.gloss * facets / np.sqrt(2))
    images = (cover, shading, piece.reflectance(optics.wavelength_nm))
    span = slice(int(columns[0]), int(columns[-1]) + 1)
    return _Sprite(number, int(rows[0]), span, *(each.astype(np.float32) for each in images))
