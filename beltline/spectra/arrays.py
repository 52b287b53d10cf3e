"""Names for the kinds of array that the package passes around, and its one way to compile."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with Numba, cached on disk. Sums may be reordered, and NaN stays NaN."""
    import numba  # slow to import, and most users of this module want only its names

    flags = {"reassoc", "contract", "arcp", "nsz"}
    compiler = numba.njit(cache=True, nogil=True, fastmath=flags, error_model="numpy")
    return cast(Function, compiler(function))
