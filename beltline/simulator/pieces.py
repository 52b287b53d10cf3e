"""The pieces on a belt: what they are, and where they lie. Places are (along, across) in mm."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from beltline.simulator.materials import WATER, Bands, Material, absorbance
from beltline.spectra.arrays import Array, Floats

Choice = TypeVar("Choice")

LOBES = np.arange(2, 6)  # of an outline: 2 stretches it, and the others give it corners
LOBE_DEPTHS = np.array([0.22, 0.09, 0.05, 0.03])  # at most, as shares of the radius
TRIES = 30  # to find a free place, after which a piece lands on others

MEDIAN_MELT_FLOW = 14.0  # g/10 min
MELT_FLOW_LOG_SD = 0.9  # 97% of rates lie from 2 to 100
# Infrared sees the make-up of PP and not the length of its chains, and the two go together only
# in part. This is the share of the variance in log rate that a noiseless spectrum would explain.
MELT_FLOW_SEEN = {"white": 0.85, "clear": 0.65}
MELT_FLOW_BANDS: Bands = ((1194, 14, 0.02), (1218, 15, -0.025), (1416, 18, -0.02), (1703, 16, 0.04))


@dataclass(frozen=True)
class Load:
    mix: Mapping[Material, float]  # shares by count
    diameter_mm: tuple[float, float]
    cover: float = 0.2  # of the belt's area
    touching: float = 0.1  # the share of pieces that come to rest against another


@dataclass(frozen=True, eq=False)
class Piece:
    material: Material
    radius_mm: float
    lobes: Array  # complex: the depth and turn of each
    seed: int  # of its spectrum and shading
    melt_flow_g_10min: float | None
    centre_mm: complex = 0j  # along + across * 1j
    front_mm: float = 0  # neither this piece nor a later one begins before here

    @property
    def area_mm2(self) -> float:
        return float(np.pi * self.radius_mm**2 * (1 + (abs(self.lobes) ** 2).sum() / 2))

    @property
    def mass_g(self) -> float:
        return self.area_mm2 * self.material.kg_m2 / 1000

    @property
    def reach_mm(self) -> float:
        return float(self.radius_mm * (1 + abs(self.lobes).sum()))

    def edge_mm(self, towards: Array | complex) -> Floats:
        """From its centre to its outline."""
        turns = np.exp(1j * np.multiply.outer(np.angle(towards), LOBES))
        edge: Floats = self.radius_mm * (1 + (turns @ self.lobes).real)
        return edge

    def reflectance(self, wavelength_nm: Floats) -> Floats:
        """No two are alike: they differ in thickness, additives, brightness, tint and dampness."""
        rng, material = np.random.default_rng(self.seed), self.material
        depths = rng.lognormal(0, 0.2) * rng.lognormal(0, 0.03, len(material.bands))
        tint = (wavelength_nm / 1300) ** rng.normal(0, 0.05)
        absorbed = absorbance(WATER, wavelength_nm, rng.exponential(0.02))
        if self.melt_flow_g_10min and material.finish:
            rate = np.log(self.melt_flow_g_10min / MEDIAN_MELT_FLOW) / MELT_FLOW_LOG_SD
            seen = MELT_FLOW_SEEN[material.finish]
            make_up = np.sqrt(seen) * rate + np.sqrt(1 - seen) * rng.normal()
            absorbed = absorbed + absorbance(MELT_FLOW_BANDS, wavelength_nm, make_up)
        surface = rng.lognormal(0, 0.12) * tint * np.exp(-absorbed)
        spectrum: Floats = surface * material.reflectance(wavelength_nm, depths)
        return spectrum


class Feeder:
    """Drops pieces on a belt, in order along it, until `load` is None. The load may change."""

    def __init__(self, load: Load, width_mm: float, rng: np.random.Generator) -> None:
        self.load: Load | None = load
        self._width_mm, self._rng = width_mm, rng
        self._near: deque[Piece] = deque()

    def __iter__(self) -> Iterator[Piece]:
        front_mm = 0.0
        while load := self.load:
            piece = new_piece(load, self._rng)
            front_mm += self._rng.uniform(0, 2) * piece.area_mm2 / load.cover / self._width_mm
            while self._near and self._near[0].centre_mm.real + self._near[0].reach_mm < front_mm:
                self._near.popleft()
            self._near.append(self._place(replace(piece, front_mm=front_mm), load.touching))
            yield self._near[-1]

    def _place(self, piece: Piece, touching: float) -> Piece:
        rng, reach_mm = self._rng, piece.reach_mm
        touches = rng.random() < touching and self._near
        for attempt in range(TRIES):
            if touches and attempt < TRIES / 2:
                other = self._near[rng.integers(len(self._near))]
                way = np.exp(2j * np.pi * rng.random())
                centre = other.centre_mm + way * 0.97 * _touching_mm(other, piece, way)
                if not self._on_belt(centre, piece):
                    continue
            else:
                other = None
                across_mm = reach_mm + rng.random() * (self._width_mm - 2 * reach_mm)
                centre = complex(piece.front_mm + reach_mm * rng.uniform(1, 3), across_mm)
            if not any(_collides(each, piece, centre) for each in self._near if each is not other):
                break
        return replace(piece, centre_mm=centre)

    def _on_belt(self, centre: complex, piece: Piece) -> bool:
        margins_mm = centre.real - piece.front_mm, centre.imag, self._width_mm - centre.imag
        return min(margins_mm) >= piece.reach_mm


def new_piece(load: Load, rng: np.random.Generator) -> Piece:
    material = draw(load.mix, rng)
    radius_mm = float(np.exp(rng.uniform(*np.log(load.diameter_mm)))) / 2
    lobes = LOBE_DEPTHS * rng.random(len(LOBES)) * np.exp(2j * np.pi * rng.random(len(LOBES)))
    rate = round(MEDIAN_MELT_FLOW * rng.lognormal(0, MELT_FLOW_LOG_SD), 1)
    seed = int(rng.integers(2**63))
    return Piece(material, radius_mm, lobes, seed, rate if material.finish else None)


def draw(shares: Mapping[Choice, float], rng: np.random.Generator) -> Choice:
    weights = np.array([*shares.values()], float)
    return [*shares][rng.choice(len(weights), p=weights / weights.sum())]


def _touching_mm(one: Piece, other: Piece, way: complex) -> float:
    """How far apart their centres are when they meet, with `other` lying that `way` from `one`."""
    return float(one.edge_mm(way) + other.edge_mm(-way))


def _collides(lying: Piece, piece: Piece, centre: complex) -> bool:
    way = centre - lying.centre_mm
    return abs(way) < 1.4 * (lying.radius_mm + piece.radius_mm) and abs(way) < _touching_mm(
        lying, piece, way
    )
