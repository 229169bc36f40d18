"""Counts today's views of the campaigns that have a frequency cap, by following the ledger."""

from collections import Counter, defaultdict

from wantads.core.times import Day
from wantads.store import ledger_entries
from wantads.store.database import Connection


class FrequencyCounts:
    """The `views` on one `day` of the `capped` campaigns, by visitor and then by campaign."""

    def __init__(self, day: Day, capped: frozenset[str]) -> None:
        self.day = day
        self.capped = capped
        self.views: dict[int, Counter[str]] = defaultdict(Counter)
        self._last_event = day.start - 1  # an event's number is never less than its time

    def catch_up(self, ledger: Connection, most_events: int | None) -> None:
        """Count the views among the next `most_events`, or with None among all new events."""
        if not self.capped:
            return
        first = self._last_event
        last = ledger_entries.number_after(ledger, first, most_events)
        views = ledger_entries.views_between(ledger, first, last, self.day.name, self.capped)
        for visitor, campaign in views:
            self.views[visitor][campaign] += 1
        self._last_event = last
