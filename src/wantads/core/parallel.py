"""The one parallel map. It runs blocks on threads, since kernels release the GIL, or on Dask."""

import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

from wantads.core import dask_cluster
from wantads.core.errors import InputError

Result = TypeVar("Result")
_client: ContextVar[Any] = ContextVar("client", default=None)
# Inside a block, further blocks run one after another, because the cores are busy already.
_in_block: ContextVar[bool] = ContextVar("in_block", default=False)


def thread_count() -> int:
    """Return how many threads to use: WANTADS_THREADS or all cores, but 1 inside a block.

    Raises:
        InputError: WANTADS_THREADS is not a whole number from 1.
    """
    if _in_block.get():
        return 1
    asked = os.environ.get("WANTADS_THREADS")
    if asked:
        if not asked.isdecimal() or int(asked) < 1:
            raise InputError(f"WANTADS_THREADS is {asked!r}. Set it to a whole number from 1.")
        return int(asked)
    usable_cores = getattr(os, "sched_getaffinity", None)
    return len(usable_cores(0)) if usable_cores else os.cpu_count() or 1


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Send the heavy work inside a ``with`` block to a Dask cluster.

    Args:
        scheduler: The address of the Dask scheduler. With None, the work stays on this machine.

    Raises:
        InputError: No scheduler answers at the address.
        WantadsError: Dask is not installed, no worker appears, or a worker has another release.

    Example:
        >>> with wantads.cluster("tcp://127.0.0.1:8786"):
        ...     site.train()
    """
    if scheduler is None:
        yield
        return
    with dask_cluster.connected(scheduler) as client:
        token = _client.set(client)
        try:
            yield
        finally:
            _client.reset(token)


def batch_multiplier() -> int:
    """Return by how much a caller should enlarge its batches to keep a cluster busy."""
    client = _client.get()
    return dask_cluster.task_capacity(client) if client else 1


def map_blocks(
    work: Callable[[slice], Result],
    total: int,
    block: int,
    label: str | None = None,
    remote: bool = False,
) -> list[Result]:
    """Call `work` on consecutive slices of ``range(total)``, and return the results in order.

    Args:
        work: The function to call with each slice.
        total: The number of items.
        block: The number of items in a slice.
        label: The name of the progress bar, or None for no bar.
        remote: Whether the work may run on a cluster. It must then return all that it makes, and
            hold nothing that can't be pickled.
    """
    blocks = [slice(start, min(start + block, total)) for start in range(0, total, block)]
    if len(blocks) <= 1 or _in_block.get():
        return [work(part) for part in blocks]
    if remote and _client.get():
        outcomes = dask_cluster.on_cluster(_client.get(), partial(_run_as_block, work), blocks)
    else:
        outcomes = _on_threads(work, blocks)
    results = []
    with progress(label, total) as advance, closing(outcomes):
        for part, result in zip(blocks, outcomes, strict=True):
            results.append(result)
            advance(part.stop - part.start)
    return results


def _run_as_block(work: Callable[[slice], Result], part: slice) -> Result:
    token = _in_block.set(True)
    try:
        return work(part)
    finally:
        _in_block.reset(token)


def _on_threads(
    work: Callable[[slice], Result], blocks: Sequence[slice]
) -> Generator[Result, None, None]:
    pool = ThreadPoolExecutor(thread_count(), initializer=_in_block.set, initargs=(True,))
    with _blas().limit(limits=1):  # its own threads would spin on the cores that ours need
        try:
            yield from pool.map(work, blocks)
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _blas() -> Any:
    """Find the BLAS libraries once: that takes milliseconds, and even one post needs them."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def progress(label: str | None, total: int | None) -> Iterator[Callable[[int], object]]:
    """Yield a function that takes a number of finished steps and advances a progress bar.

    The bar is drawn on standard error if that is a terminal. It appears once the work has lasted a
    second, and is removed afterwards.

    Args:
        label: The name of the bar, or None for no bar.
        total: The number of steps, or None if it is unknown.
    """
    if label is None or _in_block.get() or not sys.stderr.isatty():
        yield lambda done: None
        return
    from wantads.core.progress_bars import ProgressBar

    with closing(ProgressBar(label, total)) as bar:
        yield bar.advance
