"""The lists of campaigns and ads, with their search, and an advertiser's report."""

from itertools import islice

import sqlalchemy as sa
from fastapi import APIRouter, Response

from wantads.campaigns.pacing import refusal
from wantads.campaigns.terms import Delivery
from wantads.engine.catalog import Catalog
from wantads.foundation.times import DAY, day_at, now
from wantads.sites.reports import report_frame
from wantads.store.schema import ads
from wantads.store.statements import Record
from wantads.text.tokenizer import TOKENIZER
from wantads.web.console.session import SignedIn
from wantads.web.replies import download

router = APIRouter()
PAGE = 25
_FOUND, _SCANNED = 50, 5000
_LISTED = sa.select(*ads.c["id", "title", "campaign", "status", "url"])


@router.get("/campaigns")
def campaigns(visit: SignedIn) -> Response:
    visit.worker.desk.watch.follow()  # so that what was just saved shows
    snapshot, typed, start = visit.worker.desk.watch.snapshot, visit.text("q"), visit.number("from")
    everyone = snapshot.tables.campaigns.values()
    found = (c for c in everyone if typed.casefold() in f"{c.id} {c.advertiser}".casefold())
    rows = []
    for campaign in islice(found, start, start + PAGE + 1):
        delivery = snapshot.market.deliveries.get(campaign.id, Delivery())
        rows.append(
            (campaign, delivery, refusal(campaign, delivery, snapshot.market.now, snapshot.day))
        )
    advertisers = sorted({campaign.advertiser for campaign in everyone} - {""})
    return visit.page(
        "campaigns",
        rows=rows[:PAGE],
        q=typed,
        start=start,
        more=len(rows) > PAGE,
        advertisers=advertisers,
        month=day_at(now() - 30 * DAY, visit.worker.settings.time_zone).name,
    )


@router.get("/report.csv")
def advertisers_report(visit: SignedIn) -> Response:
    from wantads.tables.writer import csv_of

    by = ["day", "campaign", "ad"]
    rows = visit.site.report(
        by, from_=visit.text("from"), to=visit.text("to"), advertiser=visit.text("advertiser")
    )
    return download(csv_of(report_frame(rows, by)), "report.csv", "text/csv")


@router.get("/ads")
def ads_list(visit: SignedIn) -> Response:
    typed, campaign, start = visit.text("q")[:200], visit.text("campaign"), visit.number("from")
    with visit.site.home.database.reading() as connection:
        if typed:
            rows = _search(connection, visit.worker.desk.watch.snapshot.stock.catalog, typed)[
                start:
            ]
        else:
            listed = _LISTED.where(ads.c.campaign == campaign) if campaign else _LISTED
            rows = list(
                connection.execute(
                    listed.order_by(ads.c.changed.desc()).offset(start).limit(PAGE + 1)
                )
            )
    return visit.page(
        "ads", rows=rows[:PAGE], q=typed, campaign=campaign, start=start, more=len(rows) > PAGE
    )


def _search(connection: sa.Connection, catalog: Catalog, typed: str) -> list[Record]:
    """Running ads are found through the matcher's index. The latest paused ones are scanned."""
    inventory, terms = catalog.inventory, TOKENIZER.keys([typed])
    [rows], _ = inventory.words.candidates(
        terms, _FOUND, inventory.words.holders(terms) & inventory.live
    )
    ids = [typed, *(catalog.creative(row).ad.id for row in rows[rows >= 0].tolist())]
    ranked = sorted(
        connection.execute(_LISTED.where(ads.c.id.in_(ids))), key=lambda ad: ids.index(ad.id)
    )
    others: list[Record] = []
    for unindexed in (ads.c.changed > catalog.stamp, ads.c.status == "paused"):
        latest = _LISTED.where(unindexed).order_by(ads.c.changed.desc()).limit(_SCANNED).subquery()
        matching = latest.select().where(latest.c.title.icontains(typed, autoescape=True))
        others += connection.execute(matching.limit(PAGE))
    return list({ad.id: ad for ad in [*others, *ranked]}.values())
