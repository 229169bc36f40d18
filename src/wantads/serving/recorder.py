"""Writes to the ledger: followed links in groups before their replies, and counters in batches."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import NamedTuple

import sqlalchemy as sa

from wantads.campaigns.billing import Hit
from wantads.foundation.errors import StoreError
from wantads.foundation.settings import Settings
from wantads.sites.home import Home
from wantads.store import ledger
from wantads.store.access import Erased
from wantads.store.database import latest_stamp
from wantads.store.ledger import Counts
from wantads.store.rules import campaigns_of

_LARGEST_GROUP, _LONGEST_QUEUE = 500, 20_000
_MOST_COUNTERS = 500_000  # held back while the store is down
_URLS_A_BATCH = 50


class Decided(NamedTuple):
    day: str
    post: str
    author: str
    slots: int
    ads: list[tuple[str, str]]  # campaign and ad
    visiting: str  # the member, where this counts as a visit to the author
    unknown_url: str


class Recorder:
    def __init__(self, home: Home, settings: Callable[[], Settings]) -> None:
        self._home, self._settings = home, settings
        self._decided: deque[Decided] = deque()
        self._counts, self._flushing = Counts(), threading.Lock()
        self._queue: SimpleQueue[tuple[Hit, Future[str]]] = SimpleQueue()
        self._erased: tuple[int, Erased] | None = None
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
        with self._home.ledger.writing() as books:
            with self._home.database.reading() as connection:
                campaigns = campaigns_of(connection, {hit.ticket.campaign for hit in hits})
                erased = self._erased_now(connection)
            cleared = [_cleared(hit, erased) for hit in hits] if erased.members else hits
            return ledger.enter(books, cleared, campaigns, self._settings())

    def flush(self) -> None:
        """If the store is down, the counters wait for the next flush."""
        with self._flushing:
            self._gather()
            if not self._counts.tallies:
                return
            with self._home.ledger.writing() as books:
                with self._home.database.reading() as connection:
                    erased = self._erased_now(connection)
                ledger.add_counts(books, _without(self._counts, erased))
            self._counts = Counts()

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

    def _erased_now(self, connection: sa.Connection) -> Erased:
        stamp = latest_stamp(connection, "erased")
        if self._erased is None or self._erased[0] != stamp:
            self._erased = stamp, Erased.of(connection)
        return self._erased[1]


def _cleared(hit: Hit, erased: Erased) -> Hit:
    ticket = hit.ticket
    if ticket.visitor in erased.members:
        ticket = ticket._replace(viewer="", visitor=0)
    if not erased.spares(ticket.author):
        ticket = ticket._replace(author="", post="")
    return hit._replace(ticket=ticket)


def _without(counts: Counts, erased: Erased) -> Counts:
    if not erased.members:
        return counts
    decisions: Counter[tuple[str, ...]] = Counter()
    for key, count in counts.decisions.items():
        decisions[key if erased.spares(key[-1]) else (*key[:3], "", "")] += count
    visits = {k: n for k, n in counts.page_visits.items() if all(map(erased.spares, k[1:]))}
    return Counts(decisions, counts.tallies, Counter(visits), counts.unknown_urls)
