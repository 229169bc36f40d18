"""Runs blocks on a Dask cluster."""

import pickle
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from wantads.core.errors import InputError, WantadsError
from wantads.core.parallel import in_block
from wantads.core.version import __version__

Result = TypeVar("Result")
_TASKS_A_THREAD = 8
_ATTEMPTS = 4
_WAIT = 30  # seconds, for the scheduler and for a first worker


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise WantadsError(
            "Dask is an extra. In the wantads folder: pip install '.[dask]'"
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Check the address.") from error
    with client:
        _await_worker(client)
        if others := set(client.run(_installed_version()).values()) - {__version__}:
            raise WantadsError(f"A worker has wantads {min(others)}. Install {__version__} on all.")
        yield client


def on_cluster(
    client: Any, work: Callable[[slice], Result], blocks: Sequence[slice]
) -> Generator[Result, None, None]:
    """The work is sent to each worker once. If every copy is lost, it is sent again."""
    import cloudpickle
    from distributed import KilledWorker
    from distributed.client import FutureCancelledError

    size = -(-len(blocks) // (_TASKS_A_THREAD * max(sum(client.nthreads().values()), 1)))
    tasks = [blocks[start : start + size] for start in range(0, len(blocks), size)]
    for _ in range(_ATTEMPTS):
        _await_worker(client)
        name = uuid.uuid4().hex
        buffers: list[Any] = []
        pickled = cloudpickle.dumps(work, 5, buffer_callback=buffers.append)
        try:
            [sent] = client.scatter(
                [Parcel(pickled, [b.raw() for b in buffers])], broadcast=True, hash=False
            )
            futures = [
                client.submit(_run, sent, parts, key=f"wantads-{name}-{n}")
                for n, parts in enumerate(tasks)
            ]
            while futures:
                results = futures[0].result()
                del futures[0], tasks[0]
                yield from results
            return
        except (KilledWorker, FutureCancelledError, OSError) as error:
            cause = type(error).__name__
    raise WantadsError(
        f"The cluster keeps losing the work ({cause}). Are its workers short of memory?"
    )


class Parcel:
    """Opened once a worker. Its arrays keep the flags they had, so the same kernels serve."""

    def __init__(self, pickled: bytes, buffers: Sequence[Any]) -> None:
        self.pickled, self.buffers = pickled, [np.frombuffer(each, np.uint8) for each in buffers]

    @cached_property
    def work(self) -> Any:
        return pickle.loads(
            self.pickled, buffers=[np.require(b, requirements="W") for b in self.buffers]
        )


def _run(parcel: Parcel, blocks: Sequence[slice]) -> list[Any]:
    from threadpoolctl import threadpool_limits

    work, token = parcel.work, in_block.set(True)
    threadpool_limits(1, "blas")  # as at home, and for good: other tasks share the process
    try:
        return [work(part) for part in blocks]
    finally:
        in_block.reset(token)


def _await_worker(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=_WAIT)
    except TimeoutError:
        raise WantadsError(f"The Dask scheduler has had no worker for {_WAIT} seconds.") from None
    except (OSError, RuntimeError) as error:
        raise WantadsError("The Dask scheduler no longer answers.") from error


def _installed_version() -> Callable[[], str]:
    def version() -> str:  # a local function travels whole, and so runs where wantads is missing
        from importlib.metadata import distributions

        return next((found.version for found in distributions(name="wantads")), "missing")

    return version
