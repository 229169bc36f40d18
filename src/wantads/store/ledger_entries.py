"""Writes the ledger: events with their sums in one transaction, counters, and voids."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from wantads.auction.billing import Event, Hit, LedgerBatch
from wantads.auction.campaigns import Campaign, Delivery
from wantads.core.settings import Settings
from wantads.core.times import day_at
from wantads.store import ledger_schema as tables
from wantads.store.bulk_statements import Record, add_to_counters, in_batches, insert_rows
from wantads.store.ledger_schema import arms, balances, campaign_days, events, subjects, visitors

VOIDED = "voided"
Sums = dict[tuple[Any, ...], list[int]]
_LAST = sa.select(sa.func.max(events.c.number))
_IDS: Any = sa.bindparam("ids", expanding=True)
_KNOWN = sa.select(events.c.link, events.c.kind, events.c.invalid).where(events.c.link.in_(_IDS))
_BALANCES = balances.select().where(balances.c.campaign.in_(_IDS))
_DAYS = campaign_days.select().where(
    campaign_days.c.day.in_(sa.bindparam("days", expanding=True)),
    campaign_days.c.campaign.in_(_IDS),
)
_VISITORS = visitors.select().where(
    visitors.c.visitor.in_(sa.bindparam("people", expanding=True)), visitors.c.campaign.in_(_IDS)
)


@dataclass
class DecisionCounts:
    """What deciding leaves behind. It is billed to nobody, so it is written in batches."""

    decisions: Counter[tuple[str, ...]] = field(default_factory=Counter)  # by the key of `totals`
    tallies: Counter[tuple[str, ...]] = field(default_factory=Counter)
    page_visits: Counter[tuple[str, ...]] = field(default_factory=Counter)
    unknown_urls: Counter[tuple[str, ...]] = field(default_factory=Counter)


def last_number(connection: sa.Connection) -> int:
    return connection.scalar(_LAST) or 0


def enter_hits(
    connection: sa.Connection,
    hits: Sequence[Hit],
    campaigns: Mapping[str, Campaign],
    settings: Settings,
) -> list[str]:
    """Each hit's outcome. The connection must be the writer's."""
    links = {"ids": list({hit.link for hit in hits})}
    known: Any = set(map(tuple, connection.execute(_KNOWN, links)))
    sums = _sums_touched(connection, hits, settings.time_zone)
    books = LedgerBatch(campaigns, settings, last_number(connection), known, sums)
    outcomes = [books.enter(hit) for hit in hits]
    insert_rows(connection, events, books.entered)
    _post(connection, [(event, 1) for event in books.entered])
    return outcomes


def void(connection: sa.Connection, found: Sequence[Event], reason: str) -> None:
    """The events stay, so that their links can't count again. Their charges are returned."""
    for step in in_batches(event.number for event in found):
        connection.execute(events.update().where(events.c.number.in_(step)).values(voided=reason))
    undone = [(event, -1) for event in found]
    _post(connection, undone + [(event._replace(invalid=VOIDED), 1) for event in found])


def add_counts(connection: sa.Connection, counts: DecisionCounts) -> None:
    _add_totals(connection, {key: [n, 0, 0, 0, 0] for key, n in counts.decisions.items()})
    for name in ("tallies", "page_visits", "unknown_urls"):
        amounts = {key: [n] for key, n in getattr(counts, name).items()}
        add_to_counters(connection, getattr(tables, name), amounts)


def deliveries(connection: sa.Connection, day: str) -> dict[str, Delivery]:
    today = sa.select(campaign_days.c.campaign, campaign_days.c.spend)
    spent = dict(connection.execute(today.where(campaign_days.c.day == day)).all())
    return {
        row.campaign: Delivery(row.views, row.spend, spent.get(row.campaign, 0))
        for row in connection.execute(balances.select())
    }


def number_after(connection: sa.Connection, number: int, most: int | None) -> int:
    """The newest event's, or with `most` that of the one so many further on."""
    following = sa.select(events.c.number).where(events.c.number > number).order_by(events.c.number)
    found = connection.scalar(following.offset(most).limit(1)) if most else None
    return found or max(last_number(connection), number)


def views_between(
    connection: sa.Connection, number: int, last: int, day: str, campaigns: Iterable[str]
) -> Sequence[Record]:
    """The visitor and campaign of each valid view."""
    query = sa.select(events.c.visitor, events.c.campaign).where(
        events.c.number > number,
        events.c.number <= last,
        events.c.day == day,
        events.c.kind == "view",
        events.c.invalid == "",
        events.c.campaign.in_(campaigns),
    )
    return connection.execute(query).all()


def _sums_touched(connection: sa.Connection, hits: Sequence[Hit], zone: str) -> Counter[Any]:
    campaigns = {"ids": list({hit.payload.campaign for hit in hits})}
    days = {"days": list({day_at(hit.time, zone).name for hit in hits})}
    people = {"people": list({hit.payload.visitor or hit.address for hit in hits})}
    found: list[tuple[Record, Any, Any]] = [
        *((row, None, None) for row in connection.execute(_BALANCES, campaigns)),
        *((row, row.day, None) for row in connection.execute(_DAYS, campaigns | days)),
    ]
    for row in connection.execute(_VISITORS, campaigns | people):
        found += [(row, row.day, row.visitor), (row, None, row.visitor)]
    sums: Counter[Any] = Counter()
    for row, day, visitor in found:
        for measure in ("views", "clicks", "spend"):
            sums[measure, row.campaign, day, visitor] += getattr(row, measure)
    return sums


def _post(connection: sa.Connection, signed: Sequence[tuple[Event, int]]) -> None:
    """Bring every sum into line with events that were added (1) or taken back (-1)."""
    totals, by_visitor, by_subject, reasons = [], [], [], []
    for event, sign in signed:
        place = event.day, event.campaign, event.ad, event.post, event.author
        if event.invalid:
            totals.append((place, (0, 0, 0, sign, 0)))
            reasons.append(((event.day, f"invalid {event.invalid}"), (sign,)))
            continue
        views, clicks = sign * (event.kind == "view"), sign * (event.kind == "click")
        spend = sign * event.charge
        totals.append((place, (0, views, clicks, 0, spend)))
        if sign > 0:  # voiding must not give a fraudster a fresh allowance
            by_visitor.append(((event.visitor, event.campaign, event.day), (views, clicks, spend)))
        if event.experiment:
            by_subject.append(((event.experiment, event.method, event.visitor), (views, clicks)))
    _add_totals(connection, _summed(totals))
    add_to_counters(connection, visitors, _summed(by_visitor))
    add_to_counters(connection, tables.tallies, _summed(reasons))
    _add_subjects(connection, _summed(by_subject))


def _add_totals(connection: sa.Connection, amounts: Sums) -> None:
    add_to_counters(connection, tables.totals, amounts)
    by_day = _summed((key[:2], values) for key, values in amounts.items())
    add_to_counters(connection, campaign_days, by_day)
    add_to_counters(
        connection, balances, _summed((key[1:], values) for key, values in by_day.items())
    )


def _add_subjects(connection: sa.Connection, amounts: Sums) -> None:
    """An arm's moments are kept current, so that its result needs no pass over the visitors."""
    before: dict[Any, Any] = {}
    for arm in {key[:2] for key in amounts}:
        own = subjects.select().where(subjects.c.experiment == arm[0], subjects.c.method == arm[1])
        for step in in_batches(key[2] for key in amounts if key[:2] == arm):
            found = connection.execute(own.where(subjects.c.visitor.in_(step)))
            before |= {row[:3]: row[3:] for row in found}
    changes = []
    for key, (views, clicks) in amounts.items():
        had_views, had_clicks = before.get(key, (0, 0))
        old, new = _moments(had_views, had_clicks), _moments(had_views + views, had_clicks + clicks)
        changes.append((key[:2], [now - then for now, then in zip(new, old, strict=True)]))
    add_to_counters(connection, subjects, amounts)
    add_to_counters(connection, arms, _summed(changes))


def _moments(views: int, clicks: int) -> tuple[int, ...]:
    return int(bool(views or clicks)), views, clicks, views**2, clicks**2, views * clicks


def _summed(amounts: Iterable[tuple[tuple[Any, ...], Sequence[int]]]) -> Sums:
    groups = defaultdict(list)
    for key, values in amounts:
        groups[key].append(values)
    return {key: [sum(each) for each in zip(*rows, strict=True)] for key, rows in groups.items()}
