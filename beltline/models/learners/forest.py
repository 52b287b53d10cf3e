"""Forests: grown by scikit-learn, stored and run as plain arrays."""

from typing import Any

import numpy as np

from beltline.spectra.arrays import Array, Floats, Integers, kernel

LEAF = -1
ROWS_AT_ONCE = 64
STEPS_AT_ONCE = 4
# A node as it is run. A leaf leads to itself, and has its class in place of a limit.
NODE = np.dtype([("next", np.uint32, 2), ("feature", np.uint32), ("limit", np.float32)])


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


class Forest:
    def __init__(self, stored: dict[str, Array], features: int, classes: int) -> None:
        """Compiled code checks no index, so a forest from a file is checked before it runs."""
        (feature, link), node = stored["nodes"].T, np.arange(len(stored["thresholds"]))
        onward = (feature >= 0) & (feature < features) & (link > node) & (link < len(node))
        leaf = (feature == LEAF) & (link >= 0) & (link < classes)
        if not (onward | leaf).all() or not np.isin(stored["roots"], node).all():
            raise ValueError("a tree points outside its forest")
        self._roots, self._classes = stored["roots"], classes
        self._nodes = np.empty(len(node), NODE)
        self._nodes["next"] = np.where(leaf, node, [link, node + 1]).T
        self._nodes["feature"] = np.where(leaf, 0, feature)
        self._nodes["limit"] = np.where(leaf, link, stored["thresholds"])

    def vote(self, features: Floats) -> Floats:
        """The share of trees that name each class, as (rows, classes)."""
        features = np.ascontiguousarray(features, np.float32)
        return _vote(self._roots, self._nodes, features, self._classes)


@kernel
def _vote(roots: Integers, nodes: Array, features: Floats, classes: int) -> Floats:
    # Many walks go side by side with no branch, so that their waits for memory overlap.
    votes = np.zeros((len(features), classes))
    room = len(roots) * min(len(features), ROWS_AT_ONCE)
    places, rows = np.empty(room, np.uint32), np.empty(room, np.uint32)
    for low in range(0, len(features), ROWS_AT_ONCE):
        walks = 0
        for row in range(low, min(low + ROWS_AT_ONCE, len(features))):
            for root in roots:
                places[walks], rows[walks], walks = root, row, walks + 1
        while walks:
            for _ in range(STEPS_AT_ONCE):
                for walk in range(walks):
                    node = nodes[places[walk]]
                    left = features[rows[walk], node.feature] <= node.limit
                    places[walk] = node.next[np.uint64(left)]
            unfinished = 0
            for walk in range(walks):
                place, at = places[walk], rows[walk]
                if nodes[place].next[0] == place:
                    votes[at, int(nodes[place].limit)] += 1
                else:
                    places[unfinished], rows[unfinished], unfinished = place, at, unfinished + 1
            walks = unfinished
    return votes / len(roots)
