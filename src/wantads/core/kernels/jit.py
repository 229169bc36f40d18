"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

# These let reductions use SIMD. Infinity keeps its meaning: it marks a row that is left out.
_FLOAT_FREEDOMS = {"nnan", "nsz", "reassoc"}


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache fails a kernel's call if its disk is full or its files are damaged."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # saving reads the index first, which may be damaged still
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile `function` with Numba on first use. It releases the GIL, and is cached if it can."""
    compiled = njit(nogil=True, fastmath=_FLOAT_FREEDOMS, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _OptionalCache(function)  # what `cache=True` does with Numba's class
    return cast(Function, compiled)
