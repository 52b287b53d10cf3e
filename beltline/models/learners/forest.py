"""Forests: grown by scikit-learn, stored and run as plain arrays."""

from typing import Any

import numpy as np

from beltline.spectra.arrays import Array, Floats, Integers, kernel

LEAF = -1


def fit_forest(
    features: Floats, labels: Integers, trees: int, rng: np.random.Generator
) -> dict[str, Array]:
    from sklearn.ensemble import ExtraTreesClassifier

    forest = ExtraTreesClassifier(trees, random_state=rng.integers(2**31)).fit(features, labels)
    return pack_forest(forest)


def pack_forest(forest: Any) -> dict[str, Array]:
    grown = [estimator.tree_ for estimator in forest.estimators_]
    roots = np.cumsum([0] + [tree.node_count for tree in grown[:-1]])
    # Trees are grown depth first, so a left child is always the next node. A node holds its
    # feature and its right child, and a leaf holds LEAF and its class.
    nodes = [
        np.where(
            tree.children_right > 0,
            [tree.feature, tree.children_right + root],
            [np.full(tree.node_count, LEAF), tree.value[:, 0].argmax(axis=1)],
        ).T
        for tree, root in zip(grown, roots, strict=True)
    ]
    return {
        "roots": roots.astype(np.int32),
        "nodes": np.ascontiguousarray(np.vstack(nodes), np.int32),
        "thresholds": np.concatenate([tree.threshold for tree in grown]).astype(np.float32),
    }


def check_forest(forest: dict[str, Array], features: int, classes: int) -> None:
    """Compiled code checks no index, so a forest from a file is checked before it runs."""
    (feature, link), count = forest["nodes"].T, len(forest["thresholds"])
    onward = (feature >= 0) & (feature < features) & (link > np.arange(count)) & (link < count)
    final = (feature == LEAF) & (link >= 0) & (link < classes)
    if not (onward | final).all() or not np.isin(forest["roots"], np.arange(count)).all():
        raise ValueError("a tree points outside its forest")


def run_forest(forest: dict[str, Array], features: Floats, classes: int) -> Floats:
    """The share of trees that name each class, as (rows, classes)."""
    features = np.ascontiguousarray(features, np.float32)
    return _vote(forest["roots"], forest["nodes"], forest["thresholds"], features, classes)


@kernel
def _vote(
    roots: Integers, nodes: Integers, thresholds: Floats, features: Floats, classes: int
) -> Floats:
    votes = np.zeros((len(features), classes))
    for root in roots:
        for row in range(len(features)):
            node = root
            while nodes[node, 0] != LEAF:
                left = features[row, nodes[node, 0]] <= thresholds[node]
                node = node + 1 if left else nodes[node, 1]
            votes[row, nodes[node, 1]] += 1
    return votes / len(roots)
