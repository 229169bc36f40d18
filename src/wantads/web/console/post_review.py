"""Posts that the guard held back or nearly did, unknown urls, and unmet demand."""

from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter, Response

from wantads.core.errors import InputError
from wantads.core.times import HOUR, now
from wantads.matching.index.catalog import Catalog
from wantads.reading.guard import shipped_guard
from wantads.sites import unmet_demand
from wantads.sites.site_storage import SiteStorage
from wantads.store.database import latest_stamp
from wantads.store.ledger_schema import unknown_urls
from wantads.store.page_records import BRIEFED, post_at
from wantads.store.post_readings import ACTIVE, OF_THIS_TEXT
from wantads.store.site_schema import briefs, overrides, posts, readings
from wantads.text.languages import ENGLISH
from wantads.text.urls import canonical_url, matches_pattern, url_path
from wantads.web.console.listings import PAGE
from wantads.web.console.session import ConsoleRequest, SignedIn

router = APIRouter()
LISTS = {
    "held": "Held back",
    "borderline": "Borderline",
    "overridden": "Your verdicts",
    "unknown": "Unknown urls",
}
_VERDICTS = {"sensitive": True, "safe": False, "guard": None}
_POSTS = (
    sa.select(
        *posts.c["id", "title", "author"],
        sa.func.substr(posts.c.text, 1, 240).label("opening"),
        *readings.c["language", "sensitive"],
        briefs.c.sensitivity,
        overrides.c.sensitive.label("override"),
    )
    .select_from(posts)
    .outerjoin(briefs, BRIEFED)
    .outerjoin(readings, OF_THIS_TEXT)
    .outerjoin(overrides, overrides.c.post == posts.c.id)
    .where(ACTIVE)
)


@router.get("/posts")
def posts_list(console: SignedIn) -> Response:
    typed, start = console.text("q"), console.number("from")
    chosen = "" if typed else console.text("list") if console.text("list") in LISTS else "held"
    rows = (
        _unknown_urls(console)[start:]
        if chosen == "unknown"
        else _posts(console, chosen, typed, start)
    )
    return console.page(
        "posts",
        lists=LISTS,
        chosen=chosen,
        q=typed,
        rows=rows[:PAGE],
        start=start,
        more=len(rows) > PAGE,
    )


@router.post("/posts")
def overrule(console: SignedIn) -> Response:
    if (verdict := console.text("verdict")) not in _VERDICTS:
        raise InputError(f"The verdict must be one of: {', '.join(_VERDICTS)}.")
    console.site.override(console.text("key"), _VERDICTS[verdict])
    return console.redirect("posts", done="saved", list=console.text("list"), q=console.text("q"))


def _posts(console: ConsoleRequest, chosen: str, typed: str, start: int) -> list[Any]:
    threshold, unjudged = shipped_guard().threshold, overrides.c.sensitive.is_(None)
    allowed = console.site.storage.languages() - {ENGLISH}
    with console.site.storage.database.reading() as connection:
        conditions: Any = {
            "held": [
                unjudged,
                briefs.c.sensitivity >= 0,
                readings.c.sensitive,
                readings.c.language.not_in(allowed),
            ],
            "borderline": [
                unjudged,
                briefs.c.sensitivity >= threshold / 3,
                briefs.c.sensitivity <= threshold,
                ~readings.c.sensitive,
            ],
            "overridden": [~unjudged],
        }.get(chosen) or [
            posts.c.id.in_([typed, post_at(connection, canonical_url(typed))])
            | (posts.c.author == typed)
            | posts.c.title.icontains(typed, autoescape=True)
        ]
        query = _POSTS.where(*conditions).order_by(briefs.c.sensitivity.desc())
        return list(connection.execute(query.offset(start).limit(PAGE + 1)))


def _unknown_urls(console: ConsoleRequest) -> list[Any]:
    """Without those that the site has come to know."""
    storage, patterns = console.site.storage, console.worker.settings.other_pages
    with storage.ledger.reading() as connection:
        asked = connection.execute(
            unknown_urls.select().order_by(unknown_urls.c.count.desc()).limit(200)
        ).all()
    spellings = [each for address, _ in asked for each in (address, url_path(address))]
    with storage.database.reading() as connection:
        known = set(
            connection.scalars(
                sa.select(posts.c.address).where(ACTIVE, posts.c.address.in_(spellings))
            )
        )
    return [
        row
        for row in asked
        if known.isdisjoint([row[0], url_path(row[0])]) and not matches_pattern(row[0], patterns)
    ]


@router.get("/demand")
def unmet(console: SignedIn) -> Response:
    storage, stock = console.site.storage, console.worker.ad_server.snapshots.snapshot.stock
    with storage.database.reading() as connection:
        stamp = latest_stamp(connection, "posts", "readings", "members", "campaigns")
    found = _demand(storage, stock.catalog, stamp, stock.settings, now() // HOUR)
    return console.page(
        "demand",
        rows=found,
        fewest=unmet_demand.FEWEST_AUTHORS,
        searched=unmet_demand.POSTS_SEARCHED,
    )


@lru_cache(maxsize=1)
def _demand(storage: SiteStorage, catalog: Catalog, *state: object) -> list[unmet_demand.Demand]:
    return unmet_demand.unmet_demand(storage, catalog)
