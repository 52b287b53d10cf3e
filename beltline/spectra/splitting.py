"""Splits touching objects: at narrow necks, and where the material changes."""

import numpy as np

from beltline.spectra.arrays import Integers, Mask, kernel
from beltline.spectra.runs import find_root, number_sets

UNSURE = -1
NECK = 0.82  # a neck is narrower than this share of the smaller object's width
# Depths are distances to the belt, in thirds of a pixel. A notch of one pixel may be a ragged edge,
# so it parts only two plump pieces, and never a wire or a strip.
LEAST_NOTCH, SURE_NOTCH = 2, 4
PLUMP_DEPTH = 12
PLUMP_AREA = 2.0  # at most, over the largest disc that fits inside
LEAST_PATCH_PX = 30  # a smaller patch of another material is noise, or a speck on the object


def split_objects(mask: Mask, material: Integers) -> Integers:
    """The object of each masked pixel, from 0. `material` is a pixel's class, or `UNSURE`.

    This is a watershed on the distance to the belt, in which a basin survives only if it is deep
    or holds a patch of a different material.
    """
    return _split(np.pad(mask, 1), material.astype(np.int32))


@kernel
def _split(mask: Mask, material: Integers) -> Integers:
    width = mask.shape[1]
    places = np.flatnonzero(mask)
    pixel_at = np.full(mask.size, -1, np.int32)
    for pixel, place in enumerate(places):
        pixel_at[place] = pixel
    depth = _depth(mask.ravel(), places, width)
    patch = _patches(pixel_at, places, material, width)

    parent, peak = np.arange(len(places), dtype=np.int32), depth.copy()
    flooded = np.zeros(len(places), np.bool_)
    doubtful = [(0, 0) for _ in range(0)]  # so that Numba knows the type
    for pixel in _deepest_first(depth):
        root = pixel
        for step in (-1, -width, 1, width):
            neighbour = pixel_at[places[pixel] + step]
            if neighbour < 0 or not flooded[neighbour]:
                continue
            other = find_root(parent, neighbour)
            if other == root or _differ(patch[root], patch[other]):
                continue
            lower, level = min(peak[root], peak[other]), depth[pixel]
            least = LEAST_NOTCH if lower >= PLUMP_DEPTH else SURE_NOTCH
            if level < NECK * lower and lower - level >= least:
                if lower - level < SURE_NOTCH:
                    doubtful.append((int(root), int(other)))
                continue
            _join(parent, peak, patch, root, other)
            root = other
        flooded[pixel] = True

    sizes = np.zeros(len(places), np.int32)
    for pixel in range(len(places)):
        sizes[find_root(parent, pixel)] += 1
    for root, other in doubtful + doubtful[::-1]:
        root, other = find_root(parent, root), find_root(parent, other)
        plump = _plump(sizes[root], peak[root]) and _plump(sizes[other], peak[other])
        if root != other and not plump and not _differ(patch[root], patch[other]):
            _join(parent, peak, patch, root, other)
            sizes[other] += sizes[root]
    return _absorb_crumbs(parent, sizes, pixel_at, places, width)


@kernel
def _join(parent: Integers, peak: Integers, patch: Integers, root: int, other: int) -> None:
    parent[root] = other
    peak[other], patch[other] = max(peak[root], peak[other]), max(patch[root], patch[other])


@kernel
def _plump(size: int, peak: int) -> bool:
    return size <= PLUMP_AREA * np.pi * (peak / 3) ** 2


@kernel
def _differ(patch: int, other: int) -> bool:
    return patch != other and patch != UNSURE and other != UNSURE


@kernel
def _depth(mask: Mask, places: Integers, width: int) -> Integers:
    """The chamfer distance to the belt, in thirds of a pixel. Pinholes do not count as belt."""
    inside = mask.copy()
    for place in places:
        hole = place + 1
        if not mask[hole] and hole + width + 1 < len(mask):
            inside[hole] = mask[hole + 1] and mask[hole - width] and mask[hole + width]
    solid = np.flatnonzero(inside)
    depth = np.zeros(len(mask), np.int32)
    for p in solid:
        corner = min(depth[p - width - 1], depth[p - width + 1]) + 4
        depth[p] = min(depth[p - 1] + 3, depth[p - width] + 3, corner)
    for p in solid[::-1]:
        corner = min(depth[p + width - 1], depth[p + width + 1]) + 4
        depth[p] = min(depth[p], depth[p + 1] + 3, depth[p + width] + 3, corner)
    return depth[places]


@kernel
def _patches(pixel_at: Integers, places: Integers, material: Integers, width: int) -> Integers:
    """Each pixel's material where it belongs to a large patch of it, and `UNSURE` elsewhere."""
    parent = np.arange(len(places), dtype=np.int32)
    for pixel, place in enumerate(places):
        for step in (1, width):
            earlier = pixel_at[place - step]
            if earlier >= 0 and material[earlier] == material[pixel]:
                parent[find_root(parent, pixel)] = find_root(parent, earlier)
    patch = number_sets(parent)
    return np.where(np.bincount(patch)[patch] >= LEAST_PATCH_PX, material, np.int32(UNSURE))


@kernel
def _deepest_first(depth: Integers) -> Integers:
    """A stable counting sort."""
    ends = np.cumsum(np.bincount(depth))
    order = np.empty(len(depth), np.int32)
    for pixel, level in enumerate(depth):
        order[len(depth) - ends[level]] = pixel
        ends[level] -= 1
    return order


@kernel
def _absorb_crumbs(
    parent: Integers, sizes: Integers, pixel_at: Integers, places: Integers, width: int
) -> Integers:
    """Join each scrap that the flood left over to a neighbour."""
    for pixel, place in enumerate(places):
        root = find_root(parent, pixel)
        if sizes[root] < LEAST_PATCH_PX // 2:
            for step in (-1, -width, 1, width):
                neighbour = pixel_at[place + step]
                other = root if neighbour < 0 else find_root(parent, neighbour)
                if other != root:
                    parent[root] = other
                    sizes[other] += sizes[root]
                    break
    return number_sets(parent)
