"""The one block-wise parallel map: on threads, since kernels release the GIL, or on Dask."""

import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from wantads.core.errors import InputError

Result = TypeVar("Result")
_client: ContextVar[Any] = ContextVar("client", default=None)
# Within a block, further blocks are run in turn: the cores are busy already.
in_block: ContextVar[bool] = ContextVar("in_block", default=False)


def thread_count() -> int:
    if in_block.get():
        return 1
    if asked := os.environ.get("WANTADS_THREADS"):
        if not asked.isdecimal() or int(asked) < 1:
            raise InputError(f"WANTADS_THREADS is {asked!r}. Set it to a whole number from 1.")
        return int(asked)
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Inside it, the heavy work goes to the Dask scheduler at this address; with None, nowhere."""
    if scheduler is None:
        yield
        return
    from wantads.core.dask_cluster import connected

    with connected(scheduler) as client:
        token = _client.set(client)
        try:
            yield
        finally:
            _client.reset(token)


def batch_multiplier() -> int:
    """By how much a caller should enlarge its batches, to keep a cluster busy."""
    return 8 * max(sum(client.nthreads().values()), 1) if (client := _client.get()) else 1


def map_blocks(
    work: Callable[[slice], Result],
    total: int,
    block: int,
    label: str | None = None,
    remote: bool = False,
) -> list[Result]:
    """Call `work` on consecutive slices of ``range(total)``, and return the results in order.

    Work that may be `remote` returns all that it makes, and holds nothing that can't be pickled.
    """
    blocks = [slice(start, min(start + block, total)) for start in range(0, total, block)]
    if len(blocks) <= 1 or in_block.get():
        return [work(part) for part in blocks]
    if remote and (client := _client.get()):
        from wantads.core.dask_cluster import on_cluster

        outcomes = on_cluster(client, work, blocks)
    else:
        outcomes = _on_threads(work, blocks)
    results = []
    with progress(label, total) as advance, closing(outcomes):
        for part, result in zip(blocks, outcomes, strict=True):
            results.append(result)
            advance(part.stop - part.start)
    return results


def _on_threads(
    work: Callable[[slice], Result], blocks: Sequence[slice]
) -> Generator[Result, None, None]:
    pool = ThreadPoolExecutor(thread_count(), initializer=in_block.set, initargs=(True,))
    with _blas().limit(limits=1):  # its own threads would spin on the cores that ours need
        try:
            yield from pool.map(work, blocks)
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _blas() -> Any:
    """Found once: the search takes milliseconds, and even one post is read in blocks."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def progress(label: str | None, total: int | None) -> Iterator[Callable[[int], object]]:
    """A bar on standard error, shown on a terminal once the work has lasted a second."""
    if label is None or in_block.get() or not sys.stderr.isatty():
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, delay=1, leave=False, unit="") as bar:
        yield bar.update
