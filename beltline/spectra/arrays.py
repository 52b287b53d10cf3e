"""Names for the kinds of array that the package passes around, and its one way to compile."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

log = logging.getLogger(__name__)

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Compile with Numba, cached beside the source or else in the user's cache folder."""

    def compile_function(function: Function) -> Function:
        import numba  # slow to import, and most users of this module want only its names

        try:
            return cast(Function, numba.njit(cache=True, **options)(function))
        except RuntimeError:  # neither can be written
            _warn_of_no_cache()
            return cast(Function, numba.njit(**options)(function))

    return compile_function


# Sums may be reordered, and NaN stays NaN.
FAST = {"nogil": True, "fastmath": {"reassoc", "contract", "arcp", "nsz"}, "error_model": "numpy"}
kernel = compiled(**FAST)
inlined = compiled(**FAST, inline="always")  # for the body of a kernel's inner loop


@cache
def _warn_of_no_cache() -> None:
    log.warning("Each start will be slow until NUMBA_CACHE_DIR names a folder that can be written.")
