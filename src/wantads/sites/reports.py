"""Reports from the ledger's sums, and campaigns at risk."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from wantads.auction import pacing
from wantads.auction.campaigns import HOUSE, Campaign, Delivery
from wantads.core.errors import InputError
from wantads.core.money import format_money
from wantads.core.times import DAY, Day, day_at, day_named, now
from wantads.sites.site_storage import SiteStorage
from wantads.store import ledger_entries, site_schema
from wantads.store.bulk_statements import integer_sum
from wantads.store.ledger_schema import COUNTERS, campaign_days, tallies, totals
from wantads.store.rule_queries import campaigns_of
from wantads.store.site_schema import ads

if TYPE_CHECKING:
    import polars as pl

GROUPINGS = ("campaign", "advertiser", "ad", "day", "post", "author")
DayLike = date | str | None
Days = tuple[Day | None, Day | None]
# The status is no bare column, or SQLite would search by it and not by the campaign.
_SERVABLE = sa.exists().where(
    ads.c.campaign == site_schema.campaigns.c.id,
    ads.c.status.concat("") == "active",
    ads.c.url.is_not(None),
)
_HAS_ADS = sa.select(site_schema.campaigns.c.id, _SERVABLE).where(
    site_schema.campaigns.c.status == "active"
)


@dataclass(frozen=True)
class ReportRow:
    group: dict[str, str | None]  # None for no campaign, post or author
    decisions: int  # times that an ad was chosen
    views: int
    clicks: int
    invalid: int
    click_rate: float | None
    spend: str
    more: dict[str, Any]  # an author's share and earnings, or a campaign's risk

    def to_dict(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name not in ("group", "more")}
        return self.group | own | self.more


def days_of(first: DayLike, last: DayLike, zone: str) -> Days:
    start, end = (day_named(day, zone) if day else None for day in (first, last))
    if start and end and start > end:
        raise InputError(f"The first day, {start.name}, is after the last, {end.name}.")
    return start, end


def groupings_of(by: str | Iterable[str]) -> list[str]:
    typed = ",".join([by] if isinstance(by, str) else by).lower().replace(",", " ").split()
    if unknown := [name for name in typed if name not in GROUPINGS]:
        raise InputError(
            f"A report can't be by {unknown[0]!r}. Choose from: {', '.join(GROUPINGS)}."
        )
    return list(dict.fromkeys(typed))


def report(
    storage: SiteStorage, by: Sequence[str], days: Days, advertiser: str | None = None
) -> list[ReportRow]:
    with storage.database.reading() as connection:
        campaigns = campaigns_of(connection)
    if advertiser is not None:
        campaigns = {
            k: c for k, c in campaigns.items() if c.advertiser.casefold() == advertiser.casefold()
        }
        if not campaigns:
            raise InputError(f"No campaign has the advertiser {advertiser!r}.")
    sums = _sums(storage, by, days, campaigns, only_these=advertiser is not None)
    risks = {}
    if list(by) == ["campaign"]:
        risks = campaigns_at_risk(storage, campaigns)
        sums = {(k,): Counter() for k, c in campaigns.items() if c.status != "retired"} | sums
    everyones, rows = sum(each["spend"] for each in sums.values()), []
    for key, found in sorted(sums.items()):
        group, spend = dict(zip(by, (part or None for part in key), strict=True)), found["spend"]
        more: dict[str, Any] = {"at_risk": risks.get(key[0])} if list(by) == ["campaign"] else {}
        if "author" in by:
            more["share"] = round(spend / everyones, 6) if everyones else None
            if paid_out := storage.settings.author_share:
                more["earned"] = format_money(int(spend * paid_out) if group["author"] else 0)
        rate = round(found["clicks"] / found["views"], 6) if found["views"] else None
        decisions, views, clicks, invalid = (found[name] for name in COUNTERS.split()[:4])
        rows.append(
            ReportRow(group, decisions, views, clicks, invalid, rate, format_money(spend), more)
        )
    return rows


def report_frame(rows: Sequence[ReportRow], by: Sequence[str]) -> "pl.DataFrame":
    import polars as pl

    if not rows:
        return pl.DataFrame(schema=[*by, *COUNTERS.split()[:4], "click_rate", "spend"])
    return pl.DataFrame([row.to_dict() for row in rows], infer_schema_length=None)


def _sums(
    storage: SiteStorage,
    by: Sequence[str],
    days: Days,
    campaigns: Mapping[str, Campaign],
    only_these: bool,
) -> dict[tuple[str, ...], Counter[str]]:
    """The advertiser is the campaign's, as it is now."""
    stored = list(dict.fromkeys("campaign" if name == "advertiser" else name for name in by))
    table = campaign_days if set(stored) <= {"day", "campaign"} else totals
    keys, counters = [table.c[name] for name in stored], COUNTERS.split()
    query = sa.select(*keys, *(integer_sum(table.c[name]).label(name) for name in counters))
    query = query.where(*_within(table, days)).group_by(*keys)
    if only_these:
        query = query.where(table.c.campaign.in_(list(campaigns)))
    sums: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    with storage.ledger.reading() as connection:
        for row in connection.execute(query).mappings():
            advertiser = campaigns.get(row.get("campaign", ""), HOUSE).advertiser
            key = tuple(row.get(name, advertiser) for name in by)
            sums[key].update({name: row[name] for name in counters})
    return sums


def _within(table: sa.Table, days: Days) -> list[sa.ColumnElement[bool]]:
    first, last = days
    later = [table.c.day >= first.name] if first else []
    return [*later, table.c.day <= last.name] if last else later


def daily_tallies(storage: SiteStorage, days: Days) -> dict[str, dict[str, int]]:
    """By name and day: "requests", "slots", "filled", and "invalid" with each reason."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    with storage.ledger.reading() as connection:
        for day, name, count in connection.execute(tallies.select().where(*_within(tallies, days))):
            found[name][day] = count
    return found


def invalid_by_reason(counted: Mapping[str, Mapping[str, int]]) -> dict[str, int]:
    named = {
        name: sum(days.values()) for name, days in counted.items() if name.startswith("invalid")
    }
    return {name.partition(" ")[2]: n for name, n in Counter(named).most_common() if n}


def campaigns_at_risk(storage: SiteStorage, campaigns: Mapping[str, Campaign]) -> dict[str, str]:
    moment, zone = now(), storage.settings.time_zone
    with storage.database.reading() as connection:
        has_ads = {key: found for key, found in connection.execute(_HAS_ADS) if key in campaigns}
    with storage.ledger.reading() as connection:
        delivered = ledger_entries.deliveries(connection, day_at(moment, zone).name)
        week = _within(campaign_days, (day_at(moment - 6 * DAY, zone), None))
        shared = any(campaign.share for campaign in campaigns.values())
        recent = connection.execute(campaign_days.select().where(*week)).all() if shared else []
    running = [
        c for c in campaigns.values() if c.id in has_ads and c.start <= moment < (c.end or 2**62)
    ]
    sold = sum(c.share or 0 for c in running)
    risks: dict[str, str] = {}
    for key, count in has_ads.items():
        campaign, views = campaigns[key], (0, 0)
        if campaign.share:
            began = min((row.day for row in recent if row.campaign == key), default="")
            days = [row for row in recent if row.day > began and campaign in running]
            views = sum(r.views for r in days if r.campaign == key), sum(r.views for r in days)
        risk = pacing.risk(campaign, delivered.get(key, Delivery()), moment, count, views)
        if not risk and campaign.share and campaign in running and sold > 1.0001:
            risk = f"The shares that were sold add up to {sold:.0%}."
        risks |= {key: risk} if risk else {}
    return risks
