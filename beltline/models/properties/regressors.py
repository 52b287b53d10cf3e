"""The melt flow paper's thirteen regressors: their settings, and what its search may change."""

import importlib
from dataclasses import dataclass, field
from typing import Any

from beltline.errors import InputError

Settings = dict[str, Any]

STRENGTHS = ("light", "medium", "heavy")


@dataclass(frozen=True)
class Regressor:
    path: str  # of its class
    base: Settings
    tunable: dict[str, tuple[Any, ...]]
    # Each setting's light, medium and heavy value. For trees, these are the paper's Table A1.
    regularised: dict[str, tuple[Any, Any, Any]] = field(default_factory=dict)

    def build(self, changes: Settings, seed: int) -> Any:
        module, _, name = self.path.rpartition(".")
        try:
            estimator = getattr(importlib.import_module(module), name)(**self.base | changes)
        except ModuleNotFoundError:
            raise InputError(
                f"{name} is not installed. Add it with `pip install 'beltline[{module}]'`."
            ) from None
        if "random_state" in estimator.get_params():
            estimator.set_params(random_state=seed)
        return estimator

    def regularisation(self, strength: str) -> Settings:
        return {key: each[STRENGTHS.index(strength)] for key, each in self.regularised.items()}


def _forest(name: str) -> Regressor:
    return Regressor(
        f"sklearn.ensemble.{name}",
        {"n_estimators": 200, "max_features": "sqrt"},
        {"max_features": ("sqrt", 0.2, 0.5), "min_samples_leaf": (1, 2, 4)},
        {
            "n_estimators": (300, 500, 500),
            "max_depth": (20, 10, 5),
            "min_samples_leaf": (3, 5, 10),
            "min_samples_split": (5, 10, 20),
            "max_features": (0.5, 0.3, 0.2),
        },
    )


def _svr(kernel: str) -> Regressor:
    return Regressor(
        "sklearn.svm.SVR",
        {"kernel": kernel, "C": 10, "gamma": "auto", "coef0": 1, "max_iter": 1_000_000},
        {"C": (0.3, 1, 10, 100), "epsilon": (0.03, 0.1, 0.3)},
        {"C": (3, 1, 0.3)},
    )


BOOSTING = {"n_estimators": 200, "learning_rate": 0.05, "max_depth": 5, "subsample": 0.8}
BOOSTING_TUNABLE = {"learning_rate": (0.02, 0.05, 0.1), "max_depth": (2, 3, 5, 7)}
SLOWER = {"learning_rate": (0.03, 0.01, 0.005), "max_depth": (4, 3, 2)}
SMALLER = SLOWER | {"n_estimators": (300, 500, 800), "subsample": (0.7, 0.6, 0.5)}
PENALISED = SMALLER | {"colsample_bytree": (0.7, 0.6, 0.5), "reg_alpha": (0.1, 1, 5)}

REGRESSORS = {
    "pls": Regressor(
        "sklearn.cross_decomposition.PLSRegression",
        {"n_components": 10, "scale": False},
        {"n_components": (2, 3, 4, 6, 8, 12, 16)},
        {"n_components": (7, 4, 2)},
    ),
    "elastic-net": Regressor(
        "sklearn.linear_model.ElasticNet",
        {"alpha": 0.01},
        {"alpha": (0.001, 0.003, 0.03, 0.1), "l1_ratio": (0.1, 0.5, 0.9)},
        {"alpha": (0.03, 0.1, 0.3)},
    ),
    "bayesian-ridge": Regressor("sklearn.linear_model.BayesianRidge", {}, {}),  # tunes itself
    "random-forest": _forest("RandomForestRegressor"),
    "extra-trees": _forest("ExtraTreesRegressor"),
    "gradient-boosting": Regressor(
        "sklearn.ensemble.GradientBoostingRegressor",
        BOOSTING | {"max_depth": 3, "max_features": "sqrt"},
        BOOSTING_TUNABLE,
        SMALLER,
    ),
    "hist-gradient-boosting": Regressor(
        "sklearn.ensemble.HistGradientBoostingRegressor",
        {"max_depth": 5, "min_samples_leaf": 5, "max_bins": 63, "early_stopping": False},
        BOOSTING_TUNABLE,
        SLOWER | {"max_iter": (300, 500, 800), "l2_regularization": (0.1, 1, 5)},
    ),
    "xgboost": Regressor(
        "xgboost.XGBRegressor",
        BOOSTING | {"min_child_weight": 3, "colsample_bytree": 0.8, "max_bin": 64, "n_jobs": 1},
        BOOSTING_TUNABLE,
        PENALISED | {"min_child_weight": (5, 10, 20), "reg_lambda": (2, 5, 10)},
    ),
    "lightgbm": Regressor(
        "lightgbm.LGBMRegressor",
        BOOSTING
        | {"min_child_samples": 10, "colsample_bytree": 0.8, "subsample_freq": 1}
        | {"max_bin": 63, "n_jobs": 1, "verbose": -1},
        BOOSTING_TUNABLE | {"min_child_samples": (3, 5, 10)},
        PENALISED | {"min_child_samples": (20, 30, 50), "reg_lambda": (0.1, 1, 5)},
    ),
    "svr-rbf": _svr("rbf"),
    "svr-poly": _svr("poly"),
    "kernel-ridge": Regressor(
        "sklearn.kernel_ridge.KernelRidge",
        {"kernel": "rbf", "alpha": 0.1},
        {"alpha": (0.001, 0.01, 0.03, 0.3, 1)},
        {"alpha": (0.3, 1, 3)},
    ),
    "mlp": Regressor(
        "sklearn.neural_network.MLPRegressor",
        {"hidden_layer_sizes": (64,), "alpha": 1, "solver": "lbfgs", "max_iter": 200},
        {"hidden_layer_sizes": ((32,), (128,), (64, 32)), "alpha": (0.1, 1, 10)},
        {"alpha": (3, 10, 30)},
    ),
}
