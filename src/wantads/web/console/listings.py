"""The lists of campaigns and ads, with their search, and an advertiser's report."""

from itertools import islice

import sqlalchemy as sa
from fastapi import APIRouter, Response

from wantads.auction.campaigns import Delivery
from wantads.auction.pacing import refusal
from wantads.core.times import DAY, day_at, now
from wantads.matching.index.catalog import Catalog
from wantads.sites.reports import report_frame
from wantads.store.bulk_statements import Record
from wantads.store.site_schema import ads
from wantads.text.tokenizer import TOKENIZER
from wantads.web.console.session import SignedIn
from wantads.web.replies import download

router = APIRouter()
PAGE = 25
_FOUND, _SCANNED = 50, 5000
_LISTED = sa.select(*ads.c["id", "title", "campaign", "status", "url"])


@router.get("/campaigns")
def campaigns(console: SignedIn) -> Response:
    console.worker.ad_server.snapshots.follow()  # so that what was just saved shows
    snapshot, typed, start = (
        console.worker.ad_server.snapshots.snapshot,
        console.text("q"),
        console.number("from"),
    )
    everyone = snapshot.tables.campaigns.values()
    found = (c for c in everyone if typed.casefold() in f"{c.id} {c.advertiser}".casefold())
    rows = []
    for campaign in islice(found, start, start + PAGE + 1):
        delivery = snapshot.market.deliveries.get(campaign.id, Delivery())
        rows.append(
            (campaign, delivery, refusal(campaign, delivery, snapshot.market.now, snapshot.day))
        )
    advertisers = sorted({campaign.advertiser for campaign in everyone} - {""})
    return console.page(
        "campaigns",
        rows=rows[:PAGE],
        q=typed,
        start=start,
        more=len(rows) > PAGE,
        advertisers=advertisers,
        month=day_at(now() - 30 * DAY, console.worker.settings.time_zone).name,
    )


@router.get("/report.csv")
def advertisers_report(console: SignedIn) -> Response:
    from wantads.tables.table_writer import csv_of

    by = ["day", "campaign", "ad"]
    rows = console.site.report(
        by, from_=console.text("from"), to=console.text("to"), advertiser=console.text("advertiser")
    )
    return download(csv_of(report_frame(rows, by)), "report.csv", "text/csv")


@router.get("/ads")
def ads_list(console: SignedIn) -> Response:
    typed, campaign, start = (
        console.text("q")[:200],
        console.text("campaign"),
        console.number("from"),
    )
    with console.site.storage.database.reading() as connection:
        if typed:
            rows = _search(
                connection, console.worker.ad_server.snapshots.snapshot.stock.catalog, typed
            )[start:]
        else:
            listed = _LISTED.where(ads.c.campaign == campaign) if campaign else _LISTED
            rows = list(
                connection.execute(
                    listed.order_by(ads.c.changed.desc()).offset(start).limit(PAGE + 1)
                )
            )
    return console.page(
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
