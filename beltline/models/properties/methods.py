"""What `--method` and its options mean for a numeric property."""

from dataclasses import replace
from typing import Any

from beltline.errors import InputError
from beltline.models.properties.blend import fit_blend
from beltline.models.properties.recipes import COMBINERS, Committee, Recipe
from beltline.models.properties.regressors import REGRESSORS
from beltline.models.properties.training import Fit

DEFAULT = "blend"
COMMITTEE = ("gradient-boosting", "hist-gradient-boosting", "lightgbm")  # the paper's best
METHODS = (DEFAULT, *REGRESSORS, *COMBINERS)


def choose_fit(
    method: str | None, regularisation: str | None = None, **options: Any
) -> tuple[Fit, str]:
    """How to fit, and its name. `options` are fields of `Recipe`; those not set are left out."""
    options = {name: value for name, value in options.items() if value}
    method = method and method.lower()
    if method not in (None, *METHODS):
        raise InputError(
            f"There is no method {method!r} for a numeric target. Use one of: {', '.join(METHODS)}."
        )
    if method is None or method == DEFAULT:
        if options or regularisation:
            option = next(iter(options), "regularisation").replace("_", "-")
            raise InputError(
                f"The default method makes its own choices, so --{option} needs a --method, "
                "such as extra-trees."
            )
        return fit_blend, DEFAULT

    def recipe(name: str) -> Recipe:
        plain = Recipe(name, **options)
        if regularisation is None:
            return plain
        return replace(plain, settings=REGRESSORS[name].regularisation(regularisation))

    fit = recipe(method) if method in REGRESSORS else Committee((*map(recipe, COMMITTEE),), method)
    return fit, str(fit)
