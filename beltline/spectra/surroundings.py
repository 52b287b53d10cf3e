"""Square patches around packed pixels, which never show the belt or another region."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import ndimage

from beltline.spectra.arrays import Integers, Mask, kernel


@dataclass(frozen=True)
class Surroundings:
    """Each region, grown by rings of copies of its edge.

    Sites are numbered from the pixels themselves outwards, ring by ring.
    """

    pixel: Integers  # the pixel that each site shows
    ring_ends: Integers  # the number of pixels, of sites within one step of them, and so on
    around: Integers  # (sites, 3, 3): a site and its neighbours, for all but the last ring

    @property
    def rings(self) -> int:
        return len(self.ring_ends) - 1

    def patches(self, centres: Integers) -> Integers:
        """The pixels in the square that the rings allow around each, as (centres, side, side)."""
        sites = centres[:, None, None]
        for side in range(1, 2 * self.rings, 2):
            around, sites = self.around[sites], np.empty((len(centres), side + 2, side + 2), int)
            for down, right in product(range(3), repeat=2):
                sites[:, down : down + side, right : right + side] = around[..., down, right]
        pixels: Integers = self.pixel[sites]
        return pixels


def lone_pixels(count: int, rings: int) -> Surroundings:
    """Each is its own neighbour on every side."""
    pixel = np.arange(count)
    around = np.broadcast_to(pixel[:, None, None], (count, 3, 3))
    return Surroundings(pixel, np.full(rings + 1, count), around)


def surround(mask: Mask, rings: int) -> Surroundings:
    """Pixels are numbered in the order of `np.nonzero(mask)`."""
    if not rings or not mask.any():
        return lone_pixels(int(mask.sum()), rings)
    regions, _ = ndimage.label(mask)
    boxes = [(r.start, r.stop, c.start, c.stop) for r, c in ndimage.find_objects(regions)]
    top, bottom, left, right = np.transpose(boxes) + rings * np.array([[-1], [1], [-1], [1]])
    # Each region gets a sheet of its own, and the sheets lie end to end in one row of places.
    width = right - left
    ends = np.cumsum((bottom - top) * width)
    rows, columns = np.nonzero(mask)
    region = regions[mask] - 1
    places = (ends - bottom * width - left)[region] + rows * width[region] + columns
    return Surroundings(*_grow(places, width[region], ends[-1], rings))


@kernel
def _grow(
    places: Integers, width: Integers, size: int, rings: int
) -> tuple[Integers, Integers, Integers]:
    site_at, place = np.full(size, -1, np.int32), np.empty(size, np.int64)
    pixel, around = np.empty(size, np.int32), np.empty((size, 3, 3), np.int32)
    ring_ends, done, count = np.full(rings + 1, len(places)), 0, len(places)
    for site in range(count):
        site_at[places[site]], place[site], pixel[site] = site, places[site], site
    for ring in range(rings):
        for site in range(done, ring_ends[ring]):
            for down in range(3):
                for right in range(3):
                    there = place[site] + (down - 1) * width[pixel[site]] + right - 1
                    if site_at[there] < 0:
                        site_at[there], place[count], pixel[count] = count, there, pixel[site]
                        count += 1
                    around[site, down, right] = site_at[there]
        done, ring_ends[ring + 1] = ring_ends[ring], count
    return pixel[:count], ring_ends, around[:done]
