"""Splits touching objects: at narrow necks, and where the material changes."""

import numpy as np

from beltline.spectra.arrays import Integers, inlined, kernel
from beltline.spectra.runs import connect_runs, find_root, part_runs

UNSURE = -1
NECK = 0.82  # a neck is narrower than this share of the smaller object's width
# Depths are distances to the belt, in thirds of a pixel. A notch of one pixel may be a ragged edge,
# so it parts only two plump pieces, and never a wire or a strip.
LEAST_NOTCH, SURE_NOTCH = 2, 4
PLUMP_DEPTH = 12
PLUMP_AREA = 2.0  # at most, over the largest disc that fits inside
LEAST_PATCH_PX = 30  # a smaller patch of another material is noise, or a speck on the object
CRUMB_PX = 15  # a smaller basin joins its neighbour

# A table of basins has these rows. Basin 0 stands for the belt and for pixels not yet flooded.
PARENT, PEAK, PATCH, SIZE = range(4)


@kernel
def split_objects(runs: Integers, material: Integers) -> Integers:
    """The object of each pixel of the runs, from 0. `material` is a pixel's class, or `UNSURE`.

    This is a watershed on the distance to the belt, in which a basin survives only if it is deep
    or holds a patch of a different material.
    """
    width = 2
    for run in range(len(runs)):
        width = max(width, runs[run, 2] + 2)
    places, pixel = np.empty(len(material), np.uint32), 0  # in a picture with a border of belt
    for run in range(len(runs)):
        for column in range(runs[run, 1], runs[run, 2]):
            places[np.uint64(pixel)] = (runs[run, 0] + 1) * width + column + 1
            pixel += 1
    picture = np.zeros((runs[-1, 0] + 3) * width if len(runs) else 0, np.uint32)
    depth = _depth(runs, places, len(picture), width)
    basins = _flood(picture, width, places, depth, _patches(runs, material))
    _absorb_crumbs(picture, width, places, basins)

    owner, numbers, count = np.empty(len(places), np.int32), np.full(basins.shape[1], -1), 0
    for pixel in range(len(places)):
        basin = picture[places[pixel]]
        if numbers[basin] < 0:
            root = find_root(basins[PARENT], basin)
            if numbers[root] < 0:
                numbers[root], count = count, count + 1
            numbers[basin] = numbers[root]
        owner[pixel] = numbers[basin]
    return owner


@kernel
def _flood(
    picture: Integers, width: int, places: Integers, depth: Integers, patch: Integers
) -> Integers:
    """Paints each pixel with its basin, deepest first, and gives the table of basins."""
    basins, count = np.empty((4, len(places) + 1), np.int32), 1
    basins[:, 0] = 0
    parent, one, down = basins[PARENT], np.uint64(1), np.uint64(width)
    doubtful = [(0, 0) for _ in range(0)]  # so that Numba knows the type
    for pixel in _deepest_first(depth):
        place, level, own = places[pixel], depth[pixel], patch[pixel]
        a, b = parent[picture[place - one]], parent[picture[place - down]]
        c, d = parent[picture[place + one]], parent[picture[place + down]]
        root = max(a, b, c, d)
        least = min(np.uint32(a - 1), np.uint32(b - 1), np.uint32(c - 1), np.uint32(d - 1))
        alike = (own == UNSURE) | (own == basins[PATCH, np.uint64(root)])
        # Most pixels touch one basin only, and simply join it.
        if not ((least + 1 == root) & (parent[np.uint64(root)] == root) & alike):
            root = 0
            for neighbour in (a, b, c, d):
                other = find_root(parent, neighbour)
                if not other or other == root or _differ(own, basins[PATCH, other]):
                    continue
                if root:
                    lower = min(basins[PEAK, root], basins[PEAK, other])
                    notch = LEAST_NOTCH if lower >= PLUMP_DEPTH else SURE_NOTCH
                    if level < NECK * lower and lower - level >= notch:
                        if lower - level < SURE_NOTCH:
                            doubtful.append((root, other))
                        continue
                    _join(basins, root, other)
                root = other
                own = basins[PATCH, root] = max(own, basins[PATCH, root])
            if not root:
                root, count = count, count + 1
                parent[root], basins[PEAK, root] = root, level
                basins[PATCH, root], basins[SIZE, root] = own, 0
        picture[place] = root
        basins[SIZE, np.uint64(root)] += 1

    for turn in range(2 * len(doubtful)):  # forwards, and then backwards
        root, other = doubtful[min(turn, 2 * len(doubtful) - 1 - turn)]
        root, other = find_root(parent, root), find_root(parent, other)
        plump = _plump(basins, root) and _plump(basins, other)
        if root != other and not plump and not _differ(basins[PATCH, root], basins[PATCH, other]):
            _join(basins, root, other)
    return basins[:, :count].copy()


@kernel
def _join(basins: Integers, root: int, other: int) -> None:
    basins[PARENT, root] = other
    basins[PEAK, other] = max(basins[PEAK, root], basins[PEAK, other])
    basins[PATCH, other] = max(basins[PATCH, root], basins[PATCH, other])
    basins[SIZE, other] += basins[SIZE, root]


@kernel
def _plump(basins: Integers, root: int) -> bool:
    return bool(basins[SIZE, root] <= PLUMP_AREA * np.pi * (basins[PEAK, root] / 3) ** 2)


@kernel
def _differ(patch: int, other: int) -> bool:
    return patch != other and patch != UNSURE and other != UNSURE


@kernel
def _depth(runs: Integers, places: Integers, size: int, width: int) -> Integers:
    """The chamfer distance to the belt, in thirds of a pixel. Pinholes do not count as belt."""
    depth, spans = np.zeros(size, np.int16), np.empty((len(runs), 2), np.int64)
    for place in places:
        depth[place] = np.iinfo(np.int16).max
    for run in range(len(runs)):
        line = (runs[run, 0] + 1) * width + 1
        start, end = line + runs[run, 1], line + runs[run, 2]
        if depth[end - width] and depth[end + width] and depth[end + 1]:
            depth[end], end = depth[end + 1], end + 1
        spans[run, 0], spans[run, 1] = start, end
    for run in range(len(runs)):
        _sweep(depth, spans[run, 0], spans[run, 1], 1, width)
    for run in range(len(runs) - 1, -1, -1):
        _sweep(depth, spans[run, 1] - 1, spans[run, 0] - 1, -1, width)
    depths = np.empty(len(places), np.uint16)
    for pixel, place in enumerate(places):
        depths[pixel] = depth[place]
    return depths


@inlined
def _sweep(depth: Integers, start: int, stop: int, step: int, width: int) -> None:
    level = np.int64(depth[start - step])
    for place in range(start, stop, step):
        behind = place - step * width
        corner = min(depth[np.uint64(behind - 1)], depth[np.uint64(behind + 1)]) + 4
        level = min(depth[np.uint64(place)], depth[np.uint64(behind)] + 3, corner, level + 3)
        depth[np.uint64(place)] = level


@kernel
def _patches(runs: Integers, material: Integers) -> Integers:
    """Each pixel's material where it belongs to a large patch of it, and `UNSURE` elsewhere."""
    parts, kinds = part_runs(runs, material)
    regions, sizes = connect_runs(parts, kinds), np.zeros(len(parts), np.int64)
    for part, region in enumerate(regions):
        sizes[region] += parts[part, 2] - parts[part, 1]
    patch, pixel = material.copy(), 0
    for part, region in enumerate(regions):
        end = pixel + parts[part, 2] - parts[part, 1]
        if sizes[region] < LEAST_PATCH_PX:
            patch[pixel:end] = UNSURE
        pixel = end
    return patch


@kernel
def _deepest_first(depth: Integers) -> Integers:
    """A stable counting sort."""
    slots = np.zeros(np.int64(depth.max()) + 1 if len(depth) else 0, np.uint32)
    for level in depth:
        slots[level] += 1
    order, taken = np.empty(len(depth), np.uint32), 0
    for level in range(len(slots) - 1, -1, -1):
        slots[level], taken = taken, taken + slots[level]
    for pixel, level in enumerate(depth):
        order[slots[level]] = pixel
        slots[level] += 1
    return order


@kernel
def _absorb_crumbs(picture: Integers, width: int, places: Integers, basins: Integers) -> None:
    """Join each scrap that the flood left over to a neighbour."""
    parent, sizes = basins[PARENT], basins[SIZE]
    for basin in range(len(parent)):
        sizes[basin] = sizes[find_root(parent, basin)]
    for place in places:
        if sizes[picture[place]] < CRUMB_PX:
            root = find_root(parent, picture[place])
            for step in (-1, -width, 1, width):
                other = find_root(parent, picture[place + step])
                if other and other != root and sizes[root] < CRUMB_PX:
                    _join(basins, root, other)
                    break
