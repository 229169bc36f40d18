"""Reports from the ledger's sums, and the campaigns that are at risk of under-delivering."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

from wantads.auction import pacing
from wantads.auction.campaigns import HOUSE, Campaign, Delivery
from wantads.core.errors import InputError
from wantads.core.money import format_money
from wantads.core.times import DAY, day_at, day_named, now
from wantads.sites.site_storage import SiteStorage
from wantads.store.ledger_entries import load_deliveries
from wantads.store.ledger_sums import Days, sum_totals, tallies_by_name
from wantads.store.rule_queries import active_campaigns_have_ads, load_campaigns

if TYPE_CHECKING:
    import polars as pl

GROUPINGS = ("campaign", "advertiser", "ad", "day", "post", "author")
_COUNTS = ("decisions", "views", "clicks", "invalid")
DayLike = date | str | None


@dataclass(frozen=True)
class ReportRow:
    """One group of a report.

    Attributes:
        group: The group's value for each grouping. It is None for no campaign, post or author.
        decisions: How often an ad was chosen.
        views: Valid views.
        clicks: Valid clicks.
        invalid: Views and clicks that did not count.
        click_rate: Clicks per view, or None without views.
        spend: What was charged, as a decimal amount.
        more: By author, their "share" of the spend and what they "earned". By campaign alone,
            why it is "at_risk".

    Example:
        >>> [(row.group["day"], row.clicks) for row in site.report("day")]
        [('2026-03-31', 12)]
    """

    group: dict[str, str | None]
    decisions: int
    views: int
    clicks: int
    invalid: int
    click_rate: float | None
    spend: str
    more: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        """Return the row as one flat dict, with `group` first and `more` last."""
        sums = {name: value for name, value in vars(self).items() if name not in ("group", "more")}
        return self.group | sums | self.more


def parse_days(storage: SiteStorage, first: DayLike, last: DayLike) -> Days:
    """Return the days `first` and `last` in the site's zone. Raises `InputError` if invalid."""
    zone = storage.settings.time_zone
    start, end = (day_named(day, zone) if day else None for day in (first, last))
    if start and end and start > end:
        raise InputError(f"The first day, {start.name}, is after the last, {end.name}.")
    return start, end


def parse_groupings(by: str | Iterable[str]) -> list[str]:
    """Return the groupings that `by` names, as in "day, ad". Raises `InputError` for others."""
    names = ",".join([by] if isinstance(by, str) else by).lower().replace(",", " ").split()
    for name in names:
        if name not in GROUPINGS:
            raise InputError(f"A report can't be by {name!r}. Choose from: {', '.join(GROUPINGS)}.")
    return list(dict.fromkeys(names))


def report(
    storage: SiteStorage, by: list[str], days: Days, advertiser: str | None = None
) -> list[ReportRow]:
    """Return the sums of `days`, grouped `by` some of `GROUPINGS`, for one `advertiser` or all.

    A campaign counts for the advertiser that it has now.

    Raises:
        InputError: No campaign has that advertiser.
    """
    with storage.database.reading() as connection:
        campaigns = load_campaigns(connection)
    if advertiser is not None:
        campaigns = {
            key: campaign
            for key, campaign in campaigns.items()
            if campaign.advertiser.casefold() == advertiser.casefold()
        }
        if not campaigns:
            raise InputError(f"No campaign has the advertiser {advertiser!r}.")
    groups = _sum_groups(storage, by, days, campaigns, only_these=advertiser is not None)
    risks = campaigns_at_risk(storage, campaigns) if by == ["campaign"] else None
    total_spend = sum(sums["spend"] for sums in groups.values())
    author_share = storage.settings.author_share
    rows = []
    for key, sums in sorted(groups.items()):
        group = {name: value or None for name, value in zip(by, key, strict=True)}
        spend = sums["spend"]
        more: dict[str, Any] = {} if risks is None else {"at_risk": risks.get(key[0])}
        if "author" in by:
            more["share"] = _ratio(spend, total_spend)
            if author_share:
                more["earned"] = format_money(int(spend * author_share) if group["author"] else 0)
        counts = {name: sums[name] for name in _COUNTS}
        rate = _ratio(sums["clicks"], sums["views"])
        rows.append(
            ReportRow(group, **counts, click_rate=rate, spend=format_money(spend), more=more)
        )
    return rows


def report_frame(rows: Sequence[ReportRow], by: Sequence[str]) -> "pl.DataFrame":
    """Return `rows` as a frame. Without rows it still has the columns of a report `by` these."""
    import polars as pl

    if not rows:
        return pl.DataFrame(schema=[*by, *_COUNTS, "click_rate", "spend"])
    return pl.DataFrame([row.to_dict() for row in rows], infer_schema_length=None)


def daily_tallies(storage: SiteStorage, days: Days) -> dict[str, dict[str, int]]:
    """Return the "requests", "slots", "filled" and each "invalid REASON" of `days`, by day."""
    with storage.ledger.reading() as connection:
        return tallies_by_name(connection, days)


def invalid_by_reason(tallies: Mapping[str, Mapping[str, int]]) -> dict[str, int]:
    """Return the number of invalid events in daily `tallies` by reason, the commonest first."""
    counts: Counter[str] = Counter()
    for name, by_day in tallies.items():
        if name.startswith("invalid "):
            counts[name.removeprefix("invalid ")] = sum(by_day.values())
    return {reason: count for reason, count in counts.most_common() if count}


def campaigns_at_risk(storage: SiteStorage, campaigns: Mapping[str, Campaign]) -> dict[str, str]:
    """Return, by id, why some of these `campaigns` will deliver less than was sold."""
    moment = now()
    zone = storage.settings.time_zone
    with storage.database.reading() as connection:
        has_ads = active_campaigns_have_ads(connection)
    active = [campaign for key, campaign in campaigns.items() if key in has_ads]
    shares = {
        campaign.id: campaign.share
        for campaign in active
        if campaign.share and campaign.start <= moment < (campaign.end or 2**62)
    }
    views: dict[str, Counter[str]] = defaultdict(Counter)  # of the last week, by day and campaign
    with storage.ledger.reading() as connection:
        delivered = load_deliveries(connection, day_at(moment, zone).name)
        if shares:
            week = day_at(moment - 6 * DAY, zone), None
            for group, sums in sum_totals(connection, ["day", "campaign"], week):
                views[group["day"]][group["campaign"]] = sums["views"]
    sold = sum(shares.values())
    risks = {}
    for campaign in active:
        key = campaign.id
        recent = _views_after_first_day(views, key) if key in shares else (0, 0)
        if risk := pacing.risk(
            campaign, delivered.get(key, Delivery()), moment, has_ads[key], recent
        ):
            risks[key] = risk
        elif key in shares and sold > 1.0001:
            risks[key] = f"The shares that were sold add up to {sold:.0%}."
    return risks


def _views_after_first_day(views: Mapping[str, Counter[str]], campaign: str) -> tuple[int, int]:
    """Return the campaign's views and the site's. Its first day may be partial, so is left out."""
    first_day = min((day for day in views if campaign in views[day]), default="")
    later = [counts for day, counts in views.items() if day > first_day]
    return sum(counts[campaign] for counts in later), sum(counts.total() for counts in later)


def _sum_groups(
    storage: SiteStorage,
    by: list[str],
    days: Days,
    campaigns: Mapping[str, Campaign],
    only_these: bool,
) -> dict[tuple[str, ...], Counter[str]]:
    groups: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    if by == ["campaign"]:  # a campaign that has delivered nothing must show too
        groups.update(
            {(key,): Counter() for key in campaigns if campaigns[key].status != "retired"}
        )
    columns = list(dict.fromkeys("campaign" if name == "advertiser" else name for name in by))
    with storage.ledger.reading() as connection:
        for group, sums in sum_totals(connection, columns, days, campaigns if only_these else None):
            group["advertiser"] = campaigns.get(group.get("campaign", ""), HOUSE).advertiser
            groups[tuple(group[name] for name in by)].update(sums)
    return groups


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 6) if whole else None
