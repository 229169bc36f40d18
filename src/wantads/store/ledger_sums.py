"""Reads the ledger's sums, for reports."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

import sqlalchemy as sa

from wantads.auction.traffic_pattern import DAYS_LEARNED_FROM, TrafficPattern
from wantads.core.times import DAY, Day, day_at
from wantads.store.bulk_statements import integer_sum
from wantads.store.ledger_schema import COUNTERS, balances, campaign_days, tallies, totals

SLOTS_IN_HOUR = "slots in hour "  # a tally's name, before the number of the hour
Days = tuple[Day | None, Day | None]  # the first and the last, both included; None for no limit


def on_days(table: sa.Table, days: Days) -> Iterator[sa.ColumnElement[bool]]:
    """Yield the conditions that limit the rows of `table` to `days`."""
    first, last = days
    if first:
        yield table.c.day >= first.name
    if last:
        yield table.c.day <= last.name


def sum_totals(
    connection: sa.Connection, by: list[str], days: Days, campaigns: Collection[str] | None = None
) -> Iterator[tuple[dict[str, str], Counter[str]]]:
    """Yield each group's values for the columns `by`, and its sums over `days`.

    The sums are those of `COUNTERS`. If `campaigns` is given, only those count.
    """
    table = campaign_days if set(by) <= {"day", "campaign"} else totals
    keys = [table.c[name] for name in by]
    query = sa.select(*keys, *(integer_sum(table.c[name]).label(name) for name in COUNTERS))
    if campaigns is not None:
        query = query.where(table.c.campaign.in_(list(campaigns)))
    for row in connection.execute(query.where(*on_days(table, days)).group_by(*keys)).mappings():
        yield {name: row[name] for name in by}, Counter({name: row[name] for name in COUNTERS})


def tallies_by_name(connection: sa.Connection, days: Days) -> dict[str, dict[str, int]]:
    """Return the tallies of `days`, by their name and then by day."""
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for day, name, count in connection.execute(tallies.select().where(*on_days(tallies, days))):
        counts[name][day] = count
    return counts


def load_traffic_pattern(connection: sa.Connection, today: Day, zone: str) -> TrafficPattern:
    """Return the site's pattern of traffic over the weeks before `today`."""
    first = day_at(today.start - DAYS_LEARNED_FROM * DAY, zone)
    slots = {
        (day, int(name.removeprefix(SLOTS_IN_HOUR))): count
        for name, by_day in tallies_by_name(connection, (first, None)).items()
        if name.startswith(SLOTS_IN_HOUR)
        for day, count in by_day.items()
    }
    return TrafficPattern.learn(slots, today, zone)


def total_spend(connection: sa.Connection) -> int:
    """Return the spend of all campaigns together."""
    return connection.scalar(sa.select(integer_sum(balances.c.spend))) or 0
