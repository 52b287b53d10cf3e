"""Instances over a capture of any size, from overlapping tiles."""

from collections.abc import Callable
from itertools import product

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from tqdm import tqdm

from beltline.models.lessons.gathering import find_objects
from beltline.models.load import LEAST_PIECE_PX
from beltline.spectra.arrays import Integers

Tile = tuple[slice, slice]
Finder = Callable[[Tile], Integers]  # 0 for no instance, and any numbers from 1


def stitch(find: Finder, instances: Integers, tile_px: int) -> int:
    """Fill `instances` with numbers from 1, and count them. Specks get none.

    A tile gives its middle. Two instances are one if they agree where their tiles overlap.
    """
    down, across = (_spans(size, tile_px) for size in instances.shape)
    latest: dict[int, tuple[Tile, Integers]] = {}  # for each column of tiles
    links: list[Integers] = [np.empty((2, 0), np.int64)]
    count = 0
    areas = []  # numbers, and how many pixels each was given
    grid = list(product(down, enumerate(across)))
    for (rows, own_rows), (place, (columns, own_columns)) in tqdm(
        grid, "Finding instances", unit=" tiles", delay=2, leave=False
    ):
        tile, middle = (rows, columns), (own_rows, own_columns)
        found = find(tile).astype(np.int64)
        found, count = np.where(found > 0, found + count, 0), count + int(found.max())
        for other, theirs in (latest[each] for each in (place - 1, place) if each in latest):
            links.append(_same(found[_part(tile, other)], theirs[_part(other, tile)]))
        latest[place] = tile, found
        instances[middle] = found[_part(tile, middle)]
        areas.append(np.unique(instances[middle], return_counts=True))

    ends = np.hstack(links)
    graph = sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(count + 1, count + 1))
    joined = connected_components(graph, directed=False)[1]
    given, area_px = np.hstack(areas)
    kept = np.bincount(joined[given], area_px * (given > 0), count + 1) >= LEAST_PIECE_PX
    numbers = (kept * kept.cumsum())[joined]
    for _, own_rows in down:
        instances[own_rows] = numbers[instances[own_rows]]
    return int(kept.sum())


def _spans(size: int, tile_px: int) -> list[tuple[slice, slice]]:
    """Along one axis, each tile and its middle. Neighbours share at least a fifth."""
    spare = max(size - tile_px, 0)
    starts = np.linspace(0, spare, 1 + -(-spare // (tile_px * 4 // 5))).astype(int)
    cuts = [0, *((starts[1:] + starts[:-1] + tile_px) // 2).tolist(), size]
    return [
        (slice(start, min(start + tile_px, size)), slice(*cuts[n : n + 2]))
        for n, start in enumerate(starts.tolist())
    ]


def _part(tile: Tile, other: Tile) -> tuple[slice, ...]:
    """Where `other` lies within `tile`."""
    return tuple(
        slice(max(b.start - a.start, 0), b.stop - a.start) for a, b in zip(tile, other, strict=True)
    )


def _same(ours: Integers, theirs: Integers) -> Integers:
    """(2, pairs): the instances that have parts which share more than half of their union."""
    (a, our_ids), (b, their_ids) = _connected(ours), _connected(theirs)
    pairs, shared = np.unique(a * len(their_ids) + b, return_counts=True)
    i, j = np.divmod(pairs, len(their_ids))
    union = np.bincount(a)[i] + np.bincount(b)[j] - shared
    ids = np.stack([our_ids[i], their_ids[j]])
    same: Integers = ids[:, (2 * shared > union) & ids.all(axis=0)]
    return same


def _connected(instances: Integers) -> tuple[Integers, Integers]:
    """Each pixel's part, and each part's instance. A tile may see the arms of a U as two."""
    ids = np.union1d(0, instances)
    parts, owners = find_objects(np.searchsorted(ids, instances))
    return parts.ravel().astype(np.int64), ids[np.r_[0, owners]]
