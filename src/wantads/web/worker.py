"""One worker process: its ad_server, its background threads, and lanes for slow requests."""

import asyncio
import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from wantads.core.errors import WantadsError
from wantads.core.settings import Settings
from wantads.python_api.site import Site
from wantads.serving.ad_server import AdServer
from wantads.serving.decision_messages import Decision, DecisionRequest
from wantads.serving.loading_cache import NotReadyError
from wantads.serving.repeating_threads import repeat
from wantads.serving.snapshot_loader import Snapshot
from wantads.serving.visitors import Address, client_address, is_proxy, parsed_address
from wantads.web.metrics import FILLED, SLOTS

Result = TypeVar("Result")
log = logging.getLogger("wantads")
_POLL, _FLUSH = 0.2, 2.0  # seconds
# Threads, and the most requests that may wait for them.
_LANES = {
    "store": (2, 2000),
    "papers": (1, 2000),
    "member": (1, 4),
    "text": (1, 64),
    "login": (1, 64),
}


class Limit:
    """So many times a minute for each key, in this worker."""

    def __init__(self, most: int, what: str) -> None:
        self._most, self._what, self._until = most, what, 0.0
        self._counts: Counter[str] = Counter()

    def take(self, key: str) -> None:
        if monotonic() > self._until:
            self._counts, self._until = Counter(), monotonic() + 60
        self._counts[key] += 1
        if self._counts[key] > self._most:
            message = f"Too many {self._what}: the limit is {self._most:,} a minute."
            raise HTTPException(429, message, {"Retry-After": "60"})

    def give_back(self, key: str) -> None:
        self._counts[key] -= 1


class Worker:
    def __init__(self, site: Site) -> None:
        site.storage.keep_open()
        self.site, self.ad_server = site, AdServer(site.storage, reads_posts=False)
        self._stop, self._warned = threading.Event(), False
        self._lanes = {name: ThreadPoolExecutor(size, name) for name, (size, _) in _LANES.items()}
        self._waiting: Counter[str] = Counter()

    def start(self) -> None:
        ad_server = self.ad_server
        threading.Thread(
            target=ad_server.event_writer.write_forever, name="ledger", daemon=True
        ).start()
        for job in (ad_server.snapshots.follow, ad_server.snapshots.restock, _leave_with_parent):
            repeat(job, _POLL, self._stop)
        repeat(ad_server.event_writer.flush, _FLUSH, self._stop)
        # A thread that holds the ledger's lock must not wait long for its turn in Python.
        sys.setswitchinterval(0.001)
        gc.freeze()
        gc.set_threshold(20_000)

    def stop(self) -> None:
        self._stop.set()
        with suppress(WantadsError):
            self.ad_server.event_writer.flush()

    async def decide(self, asked: DecisionRequest, base_url: str) -> Decision:
        """On the event loop when all is in memory, as it mostly is."""
        hurried = self._is_full("member")
        try:
            decision = self.ad_server.decide(asked, base_url, wait=False, hurried=hurried)
        except NotReadyError as need:
            job = partial(self.ad_server.decide, asked, base_url, hurried=hurried)
            decision = await self.in_lane(need.lane, job)
        if not decision.preview:
            SLOTS.inc(asked.count)
            FILLED.inc(len(decision.ads))
        return decision

    async def in_lane(self, lane: str, job: Callable[[], Result]) -> Result:
        if self._is_full(lane):
            raise HTTPException(503, "Too many requests are waiting.", {"Retry-After": "1"})
        self._waiting[lane] += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._lanes[lane], job)
        finally:
            self._waiting[lane] -= 1

    def address_of(self, request: Request) -> Address | None:
        forwarded = ",".join(request.headers.getlist("x-forwarded-for"))
        if forwarded and not self._warned and not self._from_proxy(request):
            self._warned = True
            log.warning(
                "X-Forwarded-For was ignored. If there is a proxy in front, list it under "
                "trusted_proxies, or all visitors count as one."
            )
        return client_address(_peer(request), forwarded, self.settings.trusted_proxies)

    def base_url(self, request: Request) -> str:
        if public := self.settings.public_url:
            return public.rstrip("/")
        headers, scheme = request.headers, request.scope["scheme"]
        if self.settings.trusted_proxies and self._from_proxy(request):
            scheme = "https" if headers.get("x-forwarded-proto") == "https" else scheme
        return f"{scheme}://{headers.get('host', '127.0.0.1')}"

    def follow_changes(self) -> None:
        self.ad_server.snapshots.follow()

    @property
    def snapshot(self) -> Snapshot:
        return self.ad_server.snapshots.snapshot

    @property
    def settings(self) -> Settings:
        return self.ad_server.snapshots.snapshot.market.settings

    def _from_proxy(self, request: Request) -> bool:
        return is_proxy(parsed_address(_peer(request)), self.settings.trusted_proxies)

    def _is_full(self, lane: str) -> bool:
        return self._waiting[lane] >= _LANES[lane][1]


def worker_of(request: Request) -> Worker:
    worker: Worker = request.app.state.worker
    return worker


def _peer(request: Request) -> str:
    return request.client.host if request.client else ""


def _leave_with_parent() -> None:
    """An orphan would go on answering on the port, beside a restarted server."""
    if (parent := multiprocessing.parent_process()) and not parent.is_alive():
        os.kill(os.getpid(), signal.SIGTERM)
