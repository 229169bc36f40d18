"""Finds members in the ledger, which also knows some that the site's tables don't."""

from typing import Any

import sqlalchemy as sa

from wantads.store.bulk_statements import integer_sum
from wantads.store.ledger_schema import events, page_visits, totals
from wantads.store.table_queries import id_in_other_case

# Every column that holds a member's id. An event's author is in the totals too, which are smaller.
_MEMBER_COLUMNS = (totals.c.author, page_visits.c.user, page_visits.c.visited, events.c.viewer)


def has_member(ledger: sa.Connection, member: str, pseudonyms: tuple[int, int]) -> bool:
    """Return whether the `ledger` has `member`, by name or under one of their `pseudonyms`."""
    conditions = [events.c.visitor.in_(pseudonyms), *(each == member for each in _MEMBER_COLUMNS)]
    return any(ledger.scalar(sa.select(sa.exists().where(each))) for each in conditions)


def member_in_other_case(ledger: sa.Connection, member: str) -> str | None:
    """Return the id that was probably meant, if the `ledger` has `member` only in another case."""
    return id_in_other_case(ledger, member, *_MEMBER_COLUMNS)


def page_totals(ledger: sa.Connection, author: str) -> list[dict[str, Any]]:
    """Return how many ads were chosen, viewed and clicked on the pages of `author`, by day."""
    sums = (integer_sum(totals.c[name]).label(name) for name in ("decisions", "views", "clicks"))
    keys = totals.c.day, totals.c.post
    query = sa.select(*keys, *sums).where(totals.c.author == author).group_by(*keys).order_by(*keys)
    return [dict(row) for row in ledger.execute(query).mappings()]
