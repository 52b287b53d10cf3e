"""Smoothing of packed pixels that never steps over the belt."""

import numpy as np

from beltline.spectra.arrays import Floats, Integers, Mask, kernel


@kernel
def find_neighbours(mask: Mask, usable: Mask) -> Integers:
    """For each pixel, the ones to its left, right, top and bottom; itself where there is none."""
    neighbours = np.empty((4, len(usable)), np.uint32)
    above = np.full(mask.shape[1], -1)
    pixel = 0
    for row in range(mask.shape[0]):
        left = -1
        for column in range(mask.shape[1]):
            here = -1
            if mask[row, column]:
                if pixel == len(usable):
                    raise ValueError("the mask holds more pixels than were given")
                for side in range(4):
                    neighbours[side, pixel] = pixel
                if usable[pixel]:
                    here, top = pixel, above[column]
                    if left >= 0:
                        neighbours[0, here], neighbours[1, left] = left, here
                    if top >= 0:
                        neighbours[2, here], neighbours[3, top] = top, here
                pixel += 1
            left = above[column] = here
    if pixel < len(usable):
        raise ValueError("the mask holds fewer pixels than were given")
    return neighbours


def smooth(features: Floats, neighbours: Integers, reach_px: int) -> Floats:
    """A bell-shaped mean of (pixels, features) over each pixel's own region, out to `reach_px`."""
    for _ in range(reach_px):
        features = _mean_of_three(features, neighbours[0], neighbours[1])
        features = _mean_of_three(features, neighbours[2], neighbours[3])
    return features


@kernel
def _mean_of_three(features: Floats, before: Integers, after: Integers) -> Floats:
    means = np.empty_like(features)
    for pixel in range(len(features)):
        one, other = before[pixel], after[pixel]
        for feature in range(features.shape[1]):
            total = features[one, feature] + features[pixel, feature] + features[other, feature]
            means[pixel, feature] = total * np.float32(1 / 3)
    return means
