"""Runs blocks on a Dask cluster."""

import math
import pickle
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

from wantads.core.errors import InputError, WantadsError
from wantads.core.version import __version__

Result = TypeVar("Result")
_TASKS_PER_THREAD = 8
_ATTEMPTS = 4
_WAIT = 30  # seconds, for the scheduler and for a first worker


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Yield a Dask client for the scheduler at `address`, once that has a worker.

    Raises:
        InputError: No scheduler answers at the address.
        WantadsError: Dask is not installed, no worker appears, or a worker has another release.
    """
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise WantadsError(
            "Dask is not installed. In the wantads folder, run: pip install '.[dask]'"
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Check the address.") from error
    with client:
        _await_worker(client)
        others = set(client.run(_version_reporter()).values()) - {__version__}
        if others:
            raise WantadsError(f"A worker has wantads {min(others)}. Install {__version__} on all.")
        yield client


def task_capacity(client: Any) -> int:
    """Return how many tasks keep every thread of the `client`'s cluster busy."""
    return _TASKS_PER_THREAD * max(sum(client.nthreads().values()), 1)


def on_cluster(
    client: Any, work: Callable[[slice], Result], blocks: Sequence[slice]
) -> Generator[Result, None, None]:
    """Call `work` on each of `blocks` on the `client`'s cluster, and yield the results in order.

    The work is sent to each worker once. If every copy is lost, it is sent again.

    Raises:
        WantadsError: The cluster stops answering, or keeps losing the work.
    """
    import cloudpickle
    from distributed import KilledWorker
    from distributed.client import FutureCancelledError

    size = math.ceil(len(blocks) / task_capacity(client))
    tasks = [blocks[start : start + size] for start in range(0, len(blocks), size)]
    for _ in range(_ATTEMPTS):
        _await_worker(client)
        name = uuid.uuid4().hex
        buffers: list[Any] = []
        pickled = cloudpickle.dumps(work, 5, buffer_callback=buffers.append)
        try:
            [sent] = client.scatter(
                [_Parcel(pickled, [b.raw() for b in buffers])], broadcast=True, hash=False
            )
            futures = [
                client.submit(_run_blocks, sent, parts, key=f"wantads-{name}-{n}")
                for n, parts in enumerate(tasks)
            ]
            while futures:
                results = pickle.loads(futures[0].result())
                del futures[0], tasks[0]
                yield from results
            return
        except (KilledWorker, FutureCancelledError, OSError) as error:
            cause = type(error).__name__
    raise WantadsError(
        f"The cluster keeps losing the work ({cause}). Are its workers short of memory?"
    )


class _Parcel:
    """Pickled work that each worker unpickles once.

    Its arrays keep their read-only flags, so that the kernels need not be compiled again.
    """

    def __init__(self, pickled: bytes, buffers: Sequence[Any]) -> None:
        import numpy as np

        self.pickled = pickled
        self.buffers = [np.frombuffer(buffer, np.uint8) for buffer in buffers]

    @cached_property
    def work(self) -> Any:
        buffers = [buffer if buffer.flags.writeable else buffer.copy() for buffer in self.buffers]
        return pickle.loads(self.pickled, buffers=buffers)


def _run_blocks(parcel: _Parcel, blocks: Sequence[slice]) -> bytes:
    """The results are pickled here, because Dask's own format makes named tuples plain ones."""
    from threadpoolctl import threadpool_limits

    work = parcel.work  # unpickled first, as that may load the library whose threads are limited
    threadpool_limits(1, "blas")  # never restored, because other tasks share the process
    return pickle.dumps([work(block) for block in blocks])


def _await_worker(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=_WAIT)
    except TimeoutError:
        raise WantadsError(f"The Dask scheduler has had no worker for {_WAIT} seconds.") from None
    except (OSError, RuntimeError) as error:
        raise WantadsError("The Dask scheduler no longer answers.") from error


def _version_reporter() -> Callable[[], str]:
    def version() -> str:  # a local function travels whole, and so runs where wantads is missing
        from importlib.metadata import distributions

        return next((package.version for package in distributions(name="wantads")), "missing")

    return version
