"""Zeroed scratch space that each thread reuses, since allocating it costs as much as a search."""

import threading

import numpy as np

from wantads.core.arrays import Floats

_local = threading.local()


def zeros(size: int) -> Floats:
    """Return this thread's scratch space of `size` zeros. The caller must leave it zeroed."""
    space: Floats | None = getattr(_local, "space", None)
    if space is None or len(space) < size:
        space = _local.space = np.zeros(size, np.float32)
    return space[:size]
