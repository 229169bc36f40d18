"""Takes back events that should not have counted."""

from typing import Any

import sqlalchemy as sa

from wantads.auction.billing import Event
from wantads.core.errors import InputError
from wantads.core.money import format_money
from wantads.sites.reports import Days
from wantads.sites.site_storage import SiteStorage
from wantads.store import ledger_entries
from wantads.store.bulk_statements import in_batches
from wantads.store.ledger_events import COUNTED, between
from wantads.store.ledger_schema import events


def void_events(
    storage: SiteStorage, reason: str, days: Days, **filters: str | None
) -> dict[str, Any]:
    """Of the valid events that meet every filter."""
    named = [_filter(name, value) for name, value in filters.items() if value is not None]
    if not reason.strip() or not (named or any(days)):
        raise InputError("Give a reason, and an event, visitor, campaign, ad or range of days.")
    wanted = events.select().where(COUNTED, *named, *between(*days)).order_by(events.c.number)
    with storage.ledger.reading() as connection:
        numbers = connection.scalars(wanted.with_only_columns(events.c.number)).all()
    voided = refunded = 0
    for step in in_batches(numbers):
        with storage.ledger.writing() as connection:
            rows = connection.execute(wanted.where(events.c.number.in_(step)))
            found = [Event(*row) for row in rows]
            ledger_entries.void(connection, found, reason.strip())
        voided, refunded = voided + len(found), refunded + sum(event.charge for event in found)
    return {"voided": voided, "refunded": format_money(refunded)}


def _filter(name: str, value: str) -> sa.ColumnElement[bool]:
    if name not in ("event", "visitor"):
        return events.c[name] == value
    if value[:1] != name[0] or not value[1:].isdecimal() or len(value) > 20 or int(value[1:]) >> 63:
        raise InputError(f"{value!r} is no {name}. Take it from: wantads export events FILE")
    return events.c["number" if name == "event" else name] == int(value[1:])
