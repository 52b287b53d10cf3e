"""Masks as runs: an (n, 3) array of row, first column and end column, in reading order."""

import numpy as np

from beltline.spectra.arrays import Integers, Mask, kernel


@kernel
def find_runs(mask: Mask) -> Integers:
    rows, columns = mask.shape
    runs, count = np.empty((rows * (columns // 2 + 1), 3), np.int32), 0
    edges = np.empty(columns + 2, np.int32)
    for row in range(rows):
        found, inside = np.uint64(0), False
        for column in range(columns):  # no branch, as edges cannot be foreseen
            edges[found] = column
            found += np.uint64(mask[row, column] != inside)
            inside = mask[row, column]
        edges[found] = columns
        for edge in range(0, np.int64(found), 2):
            runs[count, 0], runs[count, 1], runs[count, 2] = row, edges[edge], edges[edge + 1]
            count += 1
    return runs[:count].copy()


@kernel
def paint_runs(runs: Integers, rows: int, columns: int) -> Mask:
    mask = np.zeros((rows, columns), np.bool_)
    for row, start, end in runs:
        mask[row, start:end] = True
    return mask


def run_lengths(runs: Integers) -> Integers:
    lengths: Integers = runs[:, 2] - runs[:, 1]
    return lengths


@kernel
def part_runs(runs: Integers, values: Integers) -> tuple[Integers, Integers]:
    """The runs, parted wherever their pixels' `values` change, and the value of each part."""
    parts, kinds = np.empty((len(values), 3), np.int32), np.empty(len(values), np.int32)
    count = pixel = 0
    for run in range(len(runs)):
        row, start, end = runs[run, 0], runs[run, 1], runs[run, 2]
        while start < end:
            kind, stop = values[pixel], start + 1
            while stop < end and values[np.uint64(pixel + stop - start)] == kind:
                stop += 1
            parts[count, 0], parts[count, 1], parts[count, 2], kinds[count] = row, start, stop, kind
            count, pixel, start = count + 1, pixel + stop - start, stop
    return parts[:count], kinds[:count]


@kernel
def slice_runs(runs: Integers, first: int, most_px: int) -> Integers:
    """Short slices: row, first column, place among the pixels from `first` on, and width."""
    count = 0
    for run in range(len(runs)):
        count += (runs[run, 2] - runs[run, 1] + most_px - 1) // most_px
    slices, count = np.empty((count, 4), np.int64), 0
    for run in range(len(runs)):
        for left in range(runs[run, 1], runs[run, 2], most_px):
            width = min(most_px, runs[run, 2] - left)
            slices[count, 0], slices[count, 1] = runs[run, 0], left
            slices[count, 2], slices[count, 3] = first, width
            count, first = count + 1, first + width
    return slices


@kernel
def find_root(parent: Integers, node: int) -> int:
    """The representative of a node's set, in a union-find forest."""
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def number_sets(parent: Integers) -> Integers:
    """Number the sets of a union-find forest from 0, in the order of their first members."""
    numbers = np.full(len(parent), -1, np.int32)
    count = 0
    for node in range(len(parent)):
        root = find_root(parent, node)
        if numbers[root] < 0:
            numbers[root] = count
            count += 1
        numbers[node] = numbers[root]
    return numbers


@kernel
def connect_runs(runs: Integers, kinds: Integers | None = None) -> Integers:
    """The region of each run. Runs of one kind that share a column in adjacent rows connect."""
    parent = np.arange(len(runs))
    above = 0
    for run in range(len(runs)):
        row, start, end = runs[run, 0], runs[run, 1], runs[run, 2]
        while runs[above, 0] < row - 1 or (runs[above, 0] < row and runs[above, 2] <= start):
            above += 1
        other = above
        while runs[other, 0] < row and runs[other, 1] < end:
            if kinds is None or kinds[other] == kinds[run]:
                parent[find_root(parent, run)] = find_root(parent, other)
            other += 1
    return number_sets(parent)
