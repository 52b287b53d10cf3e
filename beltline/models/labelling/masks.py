"""From a model that answers a point with masks, to instances that lie on the load.

The belt mask says where to point, which spares the usual grid of a thousand points, and it drops
the stray masks, as GroundingDINO's boxes do in the black plastics paper.
"""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import ndimage

from beltline.models.load import LEAST_PIECE_PX
from beltline.spectra.arrays import Floats, Integers, Mask

# From (row, column) points, for each: masks as (choices, rows, columns), and their scores.
Prompt = Callable[[Integers], Iterable[tuple[Mask, Floats]]]

MOST_ROUNDS = 12
LEAST_SCORE = 0.5  # the model's own estimate of a mask's intersection over union
LEAST_ON_LOAD = 0.7  # of a mask's area; below it, the mask is stray
LEAST_NEW = 0.7  # of its part on the load; below it, the mask repeats or swallows another
RIM_PX = 2


def find_instances(prompt: Prompt, load: Mask) -> Integers:
    """Point at the heart of each stretch of load that has no mask yet, until none is left."""
    instances, count = np.zeros(load.shape, np.int32), 0
    untried = load.copy()
    for _ in range(MOST_ROUNDS):
        points, radii = _hearts(untried & ~_rims(instances, load).astype(bool))
        if not len(points):
            break
        for (row, column), radius, (masks, scores) in zip(
            points, radii, prompt(points), strict=True
        ):
            free = load & (instances == 0)
            on_load, new = (masks & load).sum((1, 2)), (masks & free).sum((1, 2))
            fit = (scores >= LEAST_SCORE) & masks[:, row, column] & (new >= LEAST_PIECE_PX)
            fit &= (on_load >= LEAST_ON_LOAD * masks.sum((1, 2))) & (new >= LEAST_NEW * on_load)
            if fit.any() and free[row, column]:
                parts, _ = ndimage.label(masks[np.where(fit, scores, -1).argmax()] & free)
                count += 1
                instances[parts == parts[row, column]] = count
            else:
                top, left = max(row - radius, 0), max(column - radius, 0)
                untried[top : row + radius + 1, left : column + radius + 1] = False
    return _rims(instances, load)


def _hearts(mask: Mask) -> tuple[Integers, Integers]:
    """The point of each region that is furthest from its edge, and how far."""
    regions, _ = ndimage.label(mask)
    depth = ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
    large = np.flatnonzero(np.bincount(regions.ravel())[1:] >= LEAST_PIECE_PX) + 1
    found = ndimage.maximum_position(depth, regions, large) if len(large) else []
    points = np.array(found, int).reshape(-1, 2)
    return points, depth[tuple(points.T)].astype(int)


def _rims(instances: Integers, load: Mask) -> Integers:
    """Each instance with the load just beyond its mask, which is coarser than the pixels."""
    if not instances.any():
        return instances
    distance, nearest = ndimage.distance_transform_edt(instances == 0, return_indices=True)
    return np.where(load & (distance <= RIM_PX), instances[tuple(nearest)], 0)
