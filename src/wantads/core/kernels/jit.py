"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# These let reductions use SIMD. Infinity keeps its meaning: it marks a row that is left out.
_FLOAT_FREEDOMS = {"nnan", "nsz", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile `function` with Numba on first use. It is cached on disk, and releases the GIL."""
    compiled = njit(cache=True, nogil=True, fastmath=_FLOAT_FREEDOMS, error_model="numpy")
    return cast(Function, compiled(function))
