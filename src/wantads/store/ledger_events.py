"""Reads the ledger's raw events and page visits."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from wantads.matching.methods import DEFAULT
from wantads.store.bulk_statements import integer_sum
from wantads.store.ledger_schema import events, page_visits
from wantads.store.ledger_sums import Days, on_days
from wantads.store.table_queries import query_frame

if TYPE_CHECKING:
    import polars as pl

COUNTED = (events.c.invalid == "") & events.c.voided.is_(None)


def raw_events(
    connection: sa.Connection, days: Days = (None, None), visitors: Collection[int] = ()
) -> "pl.DataFrame":
    """Return the events of `days` in order, without links. `visitors` narrows them, if given."""
    query = _select_events(days, *(column for column in events.c if column.name != "link"))
    if visitors:
        query = query.where(events.c.visitor.in_(visitors))
    return query_frame(connection, query)


def counted_numbers(connection: sa.Connection, days: Days, **values: object) -> Sequence[int]:
    """Return the numbers of the valid events of `days` whose columns have these `values`."""
    query = _select_events(days, events.c.number).where(COUNTED).filter_by(**values)
    return connection.scalars(query).all()


def served_clicks(connection: sa.Connection) -> "pl.DataFrame":
    """Return the `user`, `ad` and `time` of each valid click that names a member."""
    query = sa.select(events.c.viewer.label("user"), events.c.ad, events.c.time)
    query = query.where(COUNTED, events.c.kind == "click", events.c.viewer != "")
    return query_frame(connection, query)


def served_visits(connection: sa.Connection, **values: str) -> "pl.DataFrame":
    """Return members' daily visits to authors' pages, where the columns have these `values`."""
    return query_frame(connection, page_visits.select().filter_by(**values))


def view_groups(connection: sa.Connection, most: int) -> "pl.DataFrame":
    """Count the default method's views and clicks among the latest `most` events.

    They are grouped by what the decision knew, with the two fits rounded to tenths.
    """
    latest = sa.select(events.c.number).order_by(events.c.number.desc()).offset(most).limit(1)
    tenths = [((events.c[name] + 5) // 10).label(name) for name in ("page_fit", "viewer_fit")]
    features = events.c.ad, events.c.position, *tenths, events.c.authors_lead, events.c.picked
    counts = (
        integer_sum(sa.case((events.c.kind == kind, 1), else_=0)).label(f"{kind}s")
        for kind in ("view", "click")
    )
    recent = events.c.number > (connection.scalar(latest) or 0)
    query = sa.select(*features, *counts).where(recent, COUNTED, events.c.method == DEFAULT.name)
    # By position, because the names of the two fits would mean the columns before rounding.
    return query_frame(connection, query.group_by(sa.text("1, 2, 3, 4, 5, 6")))


def latest_views(most: int) -> sa.Select[Any]:
    """Return a query for the default method's `most` latest views, and if each was clicked."""
    click = events.alias()
    clicked = sa.exists().where(
        click.c.link == events.c.link,
        click.c.kind == "click",
        click.c.invalid == "",
        click.c.voided.is_(None),
    )
    features = events.c["ad", "position", "page_fit", "viewer_fit", "authors_lead", "picked"]
    query = sa.select(*features, clicked.label("clicked")).order_by(events.c.number.desc())
    return query.where(COUNTED, events.c.kind == "view", events.c.method == DEFAULT.name).limit(
        most
    )


def _select_events(days: Days, *columns: sa.ColumnElement[Any]) -> sa.Select[Any]:
    query = sa.select(*columns).where(*on_days(events, days)).order_by(events.c.number)
    first, _ = days
    # No event's number is less than its time, so the key can skip the earlier events.
    return query.where(events.c.number >= first.start) if first else query
