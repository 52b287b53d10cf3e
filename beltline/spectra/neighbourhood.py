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
    """A bell-shaped mean of (features, pixels) over each pixel's own region, out to `reach_px`."""
    for _ in range(reach_px if features.size else 0):
        features = _mean_across(features, neighbours[0], neighbours[1])
        features = _mean_along(features, neighbours[2], neighbours[3])
    return features


@kernel
def _mean_across(features: Floats, left: Integers, right: Integers) -> Floats:
    """These neighbours lie beside a pixel in memory, so they need no gathering."""
    means, third = np.empty_like(features), np.float32(1 / 3)
    for feature in range(len(features)):
        values, mean = features[feature], means[feature]
        for pixel in (0, len(values) - 1):
            mean[pixel] = (values[left[pixel]] + values[pixel] + values[right[pixel]]) * third
        for before in range(len(values) - 2):
            own, itself = values[before + 1], np.uint32(before + 1)
            total = np.float32(left[before + 1] != itself) * (values[before] - own)
            total += np.float32(right[before + 1] != itself) * (values[before + 2] - own)
            mean[before + 1] = own + total * third
    return means


@kernel
def _mean_along(features: Floats, before: Integers, after: Integers) -> Floats:
    means = np.empty_like(features)
    for feature in range(len(features)):
        values = features[feature]
        for pixel in range(len(values)):
            total = values[before[pixel]] + values[pixel] + values[after[pixel]]
            means[feature, pixel] = total * np.float32(1 / 3)
    return means
