"""Reads and prunes the ledger's raw events."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from wantads.core.times import Day
from wantads.store.bulk_statements import IDS_A_QUERY, in_batches, integer_sum
from wantads.store.database import Database
from wantads.store.ledger_schema import events, page_visits, subjects, unknown_urls, visitors

COUNTED = (events.c.invalid == "") & events.c.voided.is_(None)
_STRETCH = 50_000  # events in one transaction, so that billing never waits long
_URLS_KEPT = 2000


def between(first: Day | None, last: Day | None) -> list[sa.ColumnElement[bool]]:
    later = [events.c.number >= first.start, events.c.day >= first.name] if first else []
    return [*later, events.c.day <= last.name] if last else later


def stretches(
    ledger: Database, before: int | None = None
) -> Iterator[tuple[sa.Connection, sa.ColumnElement[bool]]]:
    """All events, or the older ones, a write transaction for each stretch of them."""
    start: int | None = 0
    limit = [events.c.number < before] if before else []
    while start is not None:
        with ledger.writing() as connection:
            rest = sa.and_(events.c.number >= start, *limit)
            following = sa.select(events.c.number).where(rest).order_by(events.c.number)
            start = connection.scalar(following.offset(_STRETCH).limit(1))
            yield connection, rest if start is None else rest & (events.c.number < start)


def by_key(
    ledger: Database, table: sa.Table, condition: sa.ColumnElement[bool]
) -> Iterator[tuple[sa.Connection, sa.ColumnElement[bool]]]:
    """The rows that meet a condition, found by a reader, so that no writer scans a large table."""
    first = next(iter(table.primary_key))
    with ledger.reading() as connection:
        found = connection.scalars(sa.select(first).distinct().where(condition)).all()
    # Where the key opens with a day, one day's rows are about as many as a stretch.
    for step in in_batches(found, 1 if first.name == "day" else IDS_A_QUERY):
        with ledger.writing() as connection:
            yield connection, first.in_(step) & condition


def prune(ledger: Database, kept_from: Day, running: str) -> int:
    """Delete what is past its retention, and return the number of events. Totals stay."""
    deleted = sum(
        connection.execute(events.delete().where(stretch)).rowcount
        for connection, stretch in stretches(ledger, kept_from.start)
    )
    with ledger.reading() as connection:
        finished = set(connection.scalars(sa.select(subjects.c.experiment).distinct())) - {running}
        for name in list(finished):
            if connection.scalar(sa.select(sa.exists().where(events.c.experiment == name))):
                finished.remove(name)
    for table in (visitors, page_visits):
        for connection, rows in by_key(ledger, table, table.c.day < kept_from.name):
            connection.execute(table.delete().where(rows))
    with ledger.writing() as connection:
        connection.execute(subjects.delete().where(subjects.c.experiment.in_(finished)))
        commonest = sa.select(unknown_urls.c.address).order_by(unknown_urls.c.count.desc())
        connection.execute(
            unknown_urls.delete().where(unknown_urls.c.address.not_in(commonest.limit(_URLS_KEPT)))
        )
    return deleted


def members_clicks() -> sa.Select[Any]:
    chosen = sa.select(events.c.viewer.label("user"), events.c.ad, events.c.time)
    return chosen.where(COUNTED, events.c.kind == "click", events.c.viewer != "")


def shown_groups(connection: sa.Connection, most: int) -> sa.Select[Any]:
    """The default method's latest views and clicks, grouped by what the decision knew."""
    latest = sa.select(events.c.number).order_by(events.c.number.desc()).offset(most).limit(1)
    tenths = [((events.c[name] + 5) // 10).label(name) for name in ("page_fit", "viewer_fit")]
    alike = events.c.ad, events.c.position, *tenths, events.c.authors_lead, events.c.picked
    counts = (
        integer_sum(sa.case((events.c.kind == kind, 1), else_=0)).label(f"{kind}s")
        for kind in ("view", "click")
    )
    recent = events.c.number > (connection.scalar(latest) or 0)
    query = sa.select(*alike, *counts).where(recent, COUNTED, events.c.method == "best")
    return query.group_by(*(sa.text(str(place + 1)) for place in range(len(alike))))


def latest_views(most: int) -> sa.Select[Any]:
    """The default method's, the newest first."""
    click = events.alias()
    clicked = sa.exists().where(
        click.c.link == events.c.link,
        click.c.kind == "click",
        click.c.invalid == "",
        click.c.voided.is_(None),
    )
    known = events.c["ad", "position", "page_fit", "viewer_fit", "authors_lead", "picked"]
    query = sa.select(*known, clicked.label("clicked")).order_by(events.c.number.desc())
    return query.where(COUNTED, events.c.kind == "view", events.c.method == "best").limit(most)
