"""Masks as runs: an (n, 3) array of row, first column and end column, in reading order."""

import numpy as np

from beltline.spectra.arrays import Integers, Mask, kernel


@kernel
def find_runs(mask: Mask) -> Integers:
    runs = np.empty((mask.shape[0] * (mask.shape[1] // 2 + 1), 3), np.int32)
    count = 0
    for row in range(mask.shape[0]):
        inside = False
        for column in range(mask.shape[1]):
            if mask[row, column] != inside:
                inside = not inside
                if inside:
                    runs[count, 0], runs[count, 1], runs[count, 2] = row, column, mask.shape[1]
                    count += 1
                else:
                    runs[count - 1, 2] = column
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
def connect_runs(runs: Integers) -> Integers:
    """The region of each run. Runs that share a column in adjacent rows are connected."""
    parent = np.arange(len(runs))
    above = 0
    for run in range(len(runs)):
        row, start, end = runs[run]
        while runs[above, 0] < row - 1 or (runs[above, 0] < row and runs[above, 2] <= start):
            above += 1
        other = above
        while runs[other, 0] < row and runs[other, 1] < end:
            parent[find_root(parent, other)] = find_root(parent, run)
            other += 1
    return number_sets(parent)
