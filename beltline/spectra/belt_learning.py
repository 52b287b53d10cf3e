"""Finds the belt in a stretch of rows, whatever lies on it.

The picture is reduced to cells of 3 x 3 pixels, and cells of one spectrum form a surface. The
belt is the surface that other things lie on, or failing that, one that is dark and featureless.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from beltline.spectra.arrays import Floats, Mask
from beltline.spectra.belt import Belt
from beltline.spectra.calibration import Calibration

CELL = 3
DARK = 0.2  # reflectance
LEAST_NOISE = 0.001  # reflectance
LEAST_SHARE = 0.02  # of the cells
LEAST_SIDE_ROWS = 128  # in fewer, a piece along the edge passes for the conveyor's side
SEED_QUANTILES = np.linspace(0.08, 0.99, 16) ** 2  # of brightness, and denser at the dark end


@dataclass(frozen=True)
class Surface:
    cells: Mask
    reflectance: Floats
    dark: bool
    featureless: bool
    carries: bool  # it is even, lies across the picture, and separate things lie on it

    @property
    def rank(self) -> int:
        """How surely this is a belt. At 0 it could as well be load."""
        if self.carries and (self.dark or self.featureless):
            return 3
        return 2 if self.dark and self.featureless else int(self.carries)


def learn_belt(probes: Floats, kept: Belt | None) -> Belt | None:
    """The belt in (rows, probes, columns). Under cover it is `kept`, which may be None."""
    if min(probes.shape[0], probes.shape[2]) < CELL:
        return kept
    probes = np.where(np.isfinite(probes), probes, 0)
    cells = _cell_means(probes)
    noise = np.median(np.abs(probes[1::16] - probes[:-1:16]), axis=(0, 2)) / 0.954
    surfaces = _surfaces(cells, np.maximum(noise, LEAST_NOISE) / CELL)
    familiar = [s for s in surfaces if kept and _contrast(kept, s.reflectance) < 1]
    if kept is None:
        plausible = [s for s in surfaces if s.rank]
    else:  # only a dark surface that carries things is taken for a new belt
        plausible = familiar or [s for s in surfaces if s.dark and s.carries]
    if not plausible:
        return kept
    belt = _fit(probes, cells, max(plausible, key=lambda s: (s.rank, s.cells.sum())).cells)
    return replace(belt, columns=kept.columns) if kept and len(probes) < LEAST_SIDE_ROWS else belt


def has_drifted(kept: Belt, learnt: Belt) -> bool:
    moved = np.abs(np.subtract(kept.columns, learnt.columns)).max() > CELL
    return bool(moved or _contrast(kept, learnt.reflectance) > 0.05)


def _contrast(belt: Belt, reflectance: Floats) -> float:
    """Of a spectrum that has no noise."""
    row = np.tile(reflectance.astype(np.float32)[None, :, None], belt.columns[1])
    unit = Calibration.from_references(np.zeros_like(row[0]), np.ones_like(row[0]))
    return float(belt.contrast(row, unit)[0, -1]) + belt.shape_floor / belt.shape_limit


def _cell_means(probes: Floats) -> Floats:
    """(cell rows, cell columns, probes)."""
    rows, columns = (size // CELL * CELL for size in probes.shape[::2])
    down = probes[0:rows:CELL] + probes[1:rows:CELL] + probes[2:rows:CELL]
    sums = down[..., 0:columns:CELL] + down[..., 1:columns:CELL] + down[..., 2:columns:CELL]
    return np.ascontiguousarray(sums.transpose(0, 2, 1) / CELL**2)


def _surfaces(cells: Floats, noise: Floats) -> list[Surface]:
    spectra = (cells / noise).reshape(-1, len(noise)).astype(np.float32)
    squares = np.einsum("ij,ij->i", spectra, spectra)
    by_brightness = np.argsort(spectra @ noise)
    taken = squares == 0
    surfaces = []
    for seed in by_brightness[(SEED_QUANTILES * len(spectra)).astype(int)]:
        if taken[seed]:
            continue
        centre = spectra[seed]
        for _ in range(3):
            size = float(np.linalg.norm(centre))
            along = spectra @ (centre / size)
            alike = squares - along**2 < 3 * len(noise) + (0.03 * size) ** 2
            members = alike & (np.abs(along - size) < 0.3 * size + 4)
            members[seed] = True
            centre = members.astype(np.float32) @ spectra / np.float32(members.sum())
        taken |= members
        found = members.reshape(cells.shape[:2])
        if found.mean() >= LEAST_SHARE and found.any(0).mean() >= 0.4:
            even = along[members].std() < 0.12 * size + 1
            surfaces.append(_surface(found, centre * noise, even))
    return surfaces


def _surface(cells: Mask, reflectance: Floats, even: bool) -> Surface:
    level, place = reflectance.mean(), np.linspace(-1, 1, len(reflectance))
    trend = np.polyval(np.polyfit(place, reflectance, min(2, len(place) - 1)), place)
    parts, _ = ndimage.label(cells)
    largest = parts == np.bincount(parts[cells]).argmax()
    across = largest.any(0).sum() >= 0.9 * cells.any(0).sum()
    things = (np.bincount(ndimage.label(~cells)[0][~cells]) >= 4).sum()
    return Surface(
        cells,
        reflectance,
        dark=bool(level < DARK),
        featureless=bool((reflectance - trend).std() < 0.002 + 0.04 * level),
        carries=bool(even and across and things >= 3),
    )


def _fit(probes: Floats, cells: Floats, found: Mask) -> Belt:
    inner = ndimage.binary_erosion(found, border_value=1)  # clear of objects' edges
    rows, columns = np.nonzero(inner if inner.sum() >= 100 else found)
    rows, columns = (CELL * index[:: len(index) // 1500 + 1, None] for index in (rows, columns))
    down, across = np.divmod(np.arange(CELL**2), CELL)
    pixels = probes[rows + down, :, columns + across].astype(float)  # (cells, 9, probes)

    reflectance = pixels.mean((0, 1))
    texture = (pixels @ reflectance / (reflectance @ reflectance))[..., None] * reflectance
    noise = np.maximum((pixels - texture).std((0, 1)), LEAST_NOISE)
    size = float(np.linalg.norm(reflectance / noise))
    difference = (pixels - reflectance) / noise
    brighter = difference @ (reflectance / noise / size)
    shape = ((difference**2).sum(2) - brighter**2).mean(1)
    return Belt(
        reflectance,
        noise,
        brightness_limit=5 * max(float(brighter.std()), 0.08 * size, 1),
        shape_floor=float(shape.mean()),
        shape_limit=max(16, 7 * float(shape.std())),
        columns=_belt_columns(cells, found, probes.shape[2]),
    )


def _belt_columns(cells: Floats, found: Mask, width: int) -> tuple[int, int]:
    """A conveyor's sides are the columns at each edge that never show belt and never change."""
    brightness = cells.mean(2)
    wobble = 3 * brightness[found].std() + 0.02 * brightness.mean(0)
    side = ~found.any(0) & (brightness.std(0) < wobble)
    left, right = int(side.argmin()), int(side[::-1].argmin())
    return (
        CELL * (left + 1) if left else 0,
        CELL * (len(side) - right - 1) if right else width,
    )
