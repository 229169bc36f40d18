"""Follows the ledger for the clicks that members have made since a model was trained."""

import sqlalchemy as sa

from wantads.store.database import Database
from wantads.store.ledger_entries import last_number
from wantads.store.ledger_events import COUNTED
from wantads.store.ledger_schema import events


class RecentClicks:
    """The ads that members have clicked in a `ledger` after the time `since`."""

    def __init__(self, ledger: Database, since: int) -> None:
        self._ledger = ledger
        self._last_event = since  # an event's number is never less than its time
        self._ads: dict[str, frozenset[str]] = {}

    def catch_up(self) -> None:
        """Take in the clicks that were recorded since the last call."""
        first = self._last_event
        with self._ledger.reading() as connection:
            last = last_number(connection)
            if last <= first:
                return
            query = sa.select(events.c.viewer, events.c.ad).where(
                events.c.number > first, events.c.kind == "click", events.c.viewer != "", COUNTED
            )
            for member, ad in connection.execute(query):
                self._ads[member] = self.ads_of(member) | {ad}  # a new set, as others may read it
        self._last_event = last

    def ads_of(self, member: str) -> frozenset[str]:
        """Return the ids of the ads that `member` had clicked by the last `catch_up`."""
        return self._ads.get(member, frozenset())
