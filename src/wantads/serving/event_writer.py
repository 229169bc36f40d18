"""Writes to the ledger: followed links in groups before their replies, and counters in batches."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import NamedTuple

import sqlalchemy as sa

from wantads.auction.billing import Hit
from wantads.core.errors import StoreError
from wantads.core.settings import Settings
from wantads.sites.site_storage import SiteStorage
from wantads.store import ledger_entries
from wantads.store.api_keys import ErasedMembers
from wantads.store.database import latest_stamp
from wantads.store.ledger_entries import DecisionCounts
from wantads.store.rule_queries import campaigns_of

_LARGEST_GROUP, _LONGEST_QUEUE = 500, 20_000
_MOST_COUNTERS = 500_000  # held back while the store is down
_URLS_A_BATCH = 50


class DecisionRecord(NamedTuple):
    day: str
    post: str
    author: str
    slots: int
    ads: list[tuple[str, str]]  # campaign and ad
    visiting: str  # the member, where this counts as a visit to the author
    unknown_url: str


class EventWriter:
    def __init__(self, storage: SiteStorage, settings: Callable[[], Settings]) -> None:
        self._storage, self._settings = storage, settings
        self._decided: deque[DecisionRecord] = deque()
        self._counts, self._flushing = DecisionCounts(), threading.Lock()
        self._queue: SimpleQueue[tuple[Hit, Future[str]]] = SimpleQueue()
        self._erased: tuple[int, ErasedMembers] | None = None
        self.note = self._decided.append

    def submit(self, hit: Hit) -> Future[str]:
        """Done once the hit is on disk. Some thread must be running `write_forever`."""
        if self._queue.qsize() >= _LONGEST_QUEUE:
            raise StoreError("The ledger is too far behind. Try again.")
        outcome: Future[str] = Future()
        outcome.set_running_or_notify_cancel()  # a reader who leaves doesn't cancel it
        self._queue.put((hit, outcome))
        return outcome

    def write_forever(self) -> None:
        while True:
            group = [self._queue.get()]
            try:
                while len(group) < _LARGEST_GROUP:
                    group.append(self._queue.get_nowait())
            except Empty:
                pass
            try:
                outcomes = self.record([hit for hit, _ in group])
            except Exception as error:  # each waiting request reports it
                for _, waiting in group:
                    waiting.set_exception(error)
                continue
            for (_, waiting), outcome in zip(group, outcomes, strict=True):
                waiting.set_result(outcome)

    def record(self, hits: Sequence[Hit]) -> list[str]:
        """Budgets and erasures are read while the ledger is locked, so neither can be stale."""
        with self._storage.ledger.writing() as books:
            with self._storage.database.reading() as connection:
                campaigns = campaigns_of(connection, {hit.payload.campaign for hit in hits})
                erased = self._erased_now(connection)
            cleared = [_cleared(hit, erased) for hit in hits] if erased.members else hits
            return ledger_entries.enter_hits(books, cleared, campaigns, self._settings())

    def flush(self) -> None:
        """If the store is down, the counters wait for the next flush."""
        with self._flushing:
            self._gather()
            if not self._counts.tallies:
                return
            with self._storage.ledger.writing() as books:
                with self._storage.database.reading() as connection:
                    erased = self._erased_now(connection)
                ledger_entries.add_counts(books, _without(self._counts, erased))
            self._counts = DecisionCounts()

    def _gather(self) -> None:
        counts = self._counts
        batch = [self._decided.popleft() for _ in range(len(self._decided))]
        if len(counts.decisions) + len(counts.page_visits) > _MOST_COUNTERS:
            return
        counts.decisions.update((d.day, *ad, d.post, d.author) for d in batch for ad in d.ads)
        counts.page_visits.update((d.day, d.visiting, d.author) for d in batch if d.visiting)
        for (day, slots, filled), n in Counter((d.day, d.slots, len(d.ads)) for d in batch).items():
            counts.tallies.update({(day, "requests"): n, (day, "slots"): n * slots})
            counts.tallies.update({(day, "filled"): n * filled})
        counts.unknown_urls.update((d.unknown_url,) for d in batch if d.unknown_url)
        counts.unknown_urls = Counter(dict(counts.unknown_urls.most_common(_URLS_A_BATCH)))

    def _erased_now(self, connection: sa.Connection) -> ErasedMembers:
        stamp = latest_stamp(connection, "erased")
        if self._erased is None or self._erased[0] != stamp:
            self._erased = stamp, ErasedMembers.of(connection)
        return self._erased[1]


def _cleared(hit: Hit, erased: ErasedMembers) -> Hit:
    payload = hit.payload
    if payload.visitor in erased.members:
        payload = payload._replace(viewer="", visitor=0)
    if not erased.spares(payload.author):
        payload = payload._replace(author="", post="")
    return hit._replace(payload=payload)


def _without(counts: DecisionCounts, erased: ErasedMembers) -> DecisionCounts:
    if not erased.members:
        return counts
    decisions: Counter[tuple[str, ...]] = Counter()
    for key, count in counts.decisions.items():
        decisions[key if erased.spares(key[-1]) else (*key[:3], "", "")] += count
    visits = {k: n for k, n in counts.page_visits.items() if all(map(erased.spares, k[1:]))}
    return DecisionCounts(decisions, counts.tallies, Counter(visits), counts.unknown_urls)
