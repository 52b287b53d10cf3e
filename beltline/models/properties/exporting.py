"""Fitted estimators of scikit-learn, LightGBM and XGBoost, turned into plain curves."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from beltline.errors import BeltlineError
from beltline.models.properties.curves import Curve, Kernel, Linear, Network, Trees
from beltline.spectra.arrays import Floats

CHECKED_ROWS = 16

# Left child, right child, feature, threshold and value of each node. A leaf's children are -1.
Nodes = tuple[Any, Any, Any, Any, Any]


def export(estimator: Any, features: Floats) -> Curve:
    """`features` are those it was fitted to. The curve is checked against it on a few of them."""
    rows = features[:CHECKED_ROWS]
    expected = np.ravel(estimator.predict(rows))
    curve = _curve(estimator, features.shape[1])
    if isinstance(curve, Trees | Linear):  # each library keeps its offset in a place of its own
        curve = replace(curve, offset=float(np.mean(expected - curve(rows))))
    if not np.allclose(curve(rows), expected, atol=1e-3):
        raise BeltlineError(
            f"This version of {type(estimator).__name__} cannot be stored in a model file. "
            "Choose another --method."
        )
    return curve


def _curve(estimator: Any, features: int) -> Curve:
    match type(estimator).__name__:
        case "PLSRegression" | "ElasticNet" | "BayesianRidge" | "Ridge":
            return Linear(np.ravel(estimator.coef_), 0.0)
        case "SVR":
            output = Linear(estimator.dual_coef_[0], float(estimator.intercept_[0]))
            shape = "rbf" if estimator.kernel == "rbf" else "cubic"
            return Kernel(shape, 1 / features, estimator.support_vectors_, output)
        case "KernelRidge":
            return Kernel("rbf", 1 / features, estimator.X_fit_, Linear(estimator.dual_coef_, 0.0))
        case "MLPRegressor":
            return Network(tuple(estimator.coefs_), tuple(estimator.intercepts_))
        case "LGBMRegressor":
            return _joined(_lightgbm_trees(estimator))
        case "XGBRegressor":
            return _joined(_xgboost_trees(estimator))
        case "HistGradientBoostingRegressor":
            return _joined(_histogram_trees(estimator))
    return _joined(_sklearn_trees(estimator))


def _sklearn_trees(estimator: Any) -> Iterator[Nodes]:
    weight = getattr(estimator, "learning_rate", 1 / len(estimator.estimators_))
    for tree in (each.tree_ for each in np.ravel(estimator.estimators_)):
        values = weight * tree.value.ravel()
        yield tree.children_left, tree.children_right, tree.feature, tree.threshold, values


def _histogram_trees(estimator: Any) -> Iterator[Nodes]:
    for (tree,) in estimator._predictors:  # scikit-learn has no public way to them
        nodes = tree.nodes
        left, right = np.where(nodes["is_leaf"], -1, np.array([nodes["left"], nodes["right"]], int))
        yield left, right, nodes["feature_idx"], nodes["num_threshold"], nodes["value"]


def _xgboost_trees(estimator: Any) -> Iterator[Nodes]:
    saved = json.loads(estimator.get_booster().save_raw("json"))
    for tree in saved["learner"]["gradient_booster"]["model"]["trees"]:
        numbers = np.array(tree["split_conditions"], np.float32)  # a leaf's is its value
        below = np.nextafter(numbers, np.float32(-np.inf))  # it goes left under one, not at it
        yield tree["left_children"], tree["right_children"], tree["split_indices"], below, numbers


def _lightgbm_trees(estimator: Any) -> Iterator[Nodes]:
    for tree in estimator.booster_.dump_model()["tree_info"]:
        queue, nodes = [tree["tree_structure"]], []
        for node in queue:
            if "leaf_value" in node:
                nodes.append((-1, -1, 0, 0.0, node["leaf_value"]))
            else:
                nodes.append(
                    (len(queue), len(queue) + 1, node["split_feature"], node["threshold"], 0)
                )
                queue += node["left_child"], node["right_child"]
        left, right, feature, threshold, value = zip(*nodes, strict=True)
        yield left, right, feature, threshold, value


def _joined(each_tree: Iterator[Nodes]) -> Trees:
    trees = list(each_tree)
    sizes = np.array([len(tree[0]) for tree in trees])
    roots = np.cumsum(sizes) - sizes
    left, right, feature, threshold, value = map(np.concatenate, zip(*trees, strict=True))
    leaf, onward = left < 0, np.array([left, right]) + np.repeat(roots, sizes)
    children = np.where(leaf, np.arange(len(leaf)), onward).T.astype(np.int32, order="C")
    return Trees(roots, np.where(leaf, 0, feature), threshold, children, value.astype(float), 0.0)
