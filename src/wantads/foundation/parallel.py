"""The one block-wise parallel map. Kernels and networks release the GIL, so it uses threads."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from wantads.foundation.errors import InputError

Result = TypeVar("Result")


def thread_count() -> int:
    if asked := os.environ.get("WANTADS_THREADS"):
        if not asked.isdecimal() or int(asked) < 1:
            raise InputError(f"WANTADS_THREADS is {asked!r}. Set it to a whole number from 1.")
        return int(asked)
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def map_blocks(
    work: Callable[[slice], Result], total: int, block: int, label: str | None = None
) -> list[Result]:
    """Call `work` on consecutive slices of ``range(total)``, and return the results in order."""
    blocks = [slice(start, min(start + block, total)) for start in range(0, total, block)]
    if len(blocks) <= 1:
        return [work(part) for part in blocks]
    results = []
    pool = ThreadPoolExecutor(thread_count())
    try:
        with progress(label, total) as advance:
            for part, result in zip(blocks, pool.map(work, blocks), strict=True):
                results.append(result)
                advance(part.stop - part.start)
    finally:
        pool.shutdown(cancel_futures=True)
    return results


@contextmanager
def progress(label: str | None, total: int | None) -> Iterator[Callable[[int], object]]:
    """A bar on standard error, shown on a terminal once the work has lasted a second."""
    if label is None or not sys.stderr.isatty():
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, delay=1, leave=False, unit="") as bar:
        yield bar.update
