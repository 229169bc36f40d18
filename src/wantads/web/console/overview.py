"""The overview: traffic and spend by day, invalid events, and campaigns at risk."""

from collections.abc import Callable
from typing import Any, NamedTuple

import sqlalchemy as sa
from fastapi import APIRouter, Response

from wantads.core.times import DAY, HOUR, day_at, now
from wantads.sites import reports
from wantads.store.bulk_statements import integer_sum
from wantads.store.ledger_schema import campaign_days
from wantads.web.console.session import SignedIn

router = APIRouter()
SPANS = (7, 30, 90)


class Figures(NamedTuple):
    views: int = 0
    clicks: int = 0
    spend: int = 0
    slots: int = 0
    filled: int = 0


class Chart(NamedTuple):
    title: str
    total: str
    bars: list[tuple[str, str, float]]  # a day, its figure, and its height out of 100


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


# How to get each figure, and how to write it.
_MEASURES: dict[str, tuple[Callable[[Figures], Any], str]] = {
    "Views": (lambda f: f.views, "{:,}"),
    "Clicks": (lambda f: f.clicks, "{:,}"),
    "Click rate": (lambda f: _ratio(f.clicks, f.views), "{:.2%}"),
    "Spend": (lambda f: f.spend / 1e6, "{:,.2f}"),
    "Fill": (lambda f: _ratio(f.filled, f.slots), "{:.0%}"),
}


@router.get("/")
def overview(console: SignedIn) -> Response:
    storage, zone = console.site.storage, console.worker.settings.time_zone
    span = min(max(console.number("days", 30), 1), 366)
    noon = day_at(now(), zone).start + 12 * HOUR
    days = [day_at(noon - age * DAY, zone) for age in reversed(range(span))]
    counted = reports.daily_tallies(storage, (days[0], None))
    sums = (integer_sum(campaign_days.c[name]) for name in ("views", "clicks", "spend"))
    query = sa.select(campaign_days.c.day, *sums).where(campaign_days.c.day >= days[0].name)
    with storage.ledger.reading() as connection:
        served = {
            day: rest for day, *rest in connection.execute(query.group_by(campaign_days.c.day))
        }
    by_day = {
        name: Figures(
            *served.get(name, (0, 0, 0)), *(counted[n].get(name, 0) for n in ("slots", "filled"))
        )
        for name, *_ in days
    }
    return console.page(
        "overview",
        span=span,
        spans=SPANS,
        charts=[_chart(title, by_day) for title in _MEASURES],
        invalid=reports.invalid_by_reason(counted),
        risks=reports.campaigns_at_risk(
            storage, console.worker.ad_server.snapshots.snapshot.tables.campaigns
        ),
    )


def _chart(title: str, by_day: dict[str, Figures]) -> Chart:
    measure, form = _MEASURES[title]

    def written(value: float | None) -> str:
        return "–" if value is None else form.format(value)

    values = {day: measure(figures) for day, figures in by_day.items()}
    highest = max(value or 0 for value in values.values()) or 1
    bars = [
        (day, written(value), round(100 * (value or 0) / highest, 1))
        for day, value in values.items()
    ]
    return Chart(
        title, written(measure(Figures(*map(sum, zip(*by_day.values(), strict=True))))), bars
    )
