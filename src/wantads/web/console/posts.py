"""Posts that the guard held back or nearly did, unknown urls, and unmet demand."""

from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter, Response

from wantads.engine.catalog import Catalog
from wantads.foundation.errors import InputError
from wantads.foundation.times import HOUR, now
from wantads.reading.guard import shipped_guard
from wantads.sites import demand
from wantads.sites.home import Home
from wantads.store.briefs import BRIEFED, post_at
from wantads.store.database import latest_stamp
from wantads.store.ledger_schema import unknown_urls
from wantads.store.posts import ACTIVE, OF_THIS_TEXT
from wantads.store.schema import briefs, overrides, posts, readings
from wantads.text.addresses import address_of, fits, path_of
from wantads.text.language import ENGLISH
from wantads.web.console.listings import PAGE
from wantads.web.console.session import SignedIn, Visit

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
def posts_list(visit: SignedIn) -> Response:
    typed, start = visit.text("q"), visit.number("from")
    chosen = "" if typed else visit.text("list") if visit.text("list") in LISTS else "held"
    rows = (
        _unknown_urls(visit)[start:] if chosen == "unknown" else _posts(visit, chosen, typed, start)
    )
    return visit.page(
        "posts",
        lists=LISTS,
        chosen=chosen,
        q=typed,
        rows=rows[:PAGE],
        start=start,
        more=len(rows) > PAGE,
    )


@router.post("/posts")
def overrule(visit: SignedIn) -> Response:
    if (verdict := visit.text("verdict")) not in _VERDICTS:
        raise InputError(f"The verdict must be one of: {', '.join(_VERDICTS)}.")
    visit.site.override(visit.text("key"), _VERDICTS[verdict])
    return visit.redirect("posts", done="saved", list=visit.text("list"), q=visit.text("q"))


def _posts(visit: Visit, chosen: str, typed: str, start: int) -> list[Any]:
    threshold, unjudged = shipped_guard().threshold, overrides.c.sensitive.is_(None)
    allowed = visit.site.home.languages() - {ENGLISH}
    with visit.site.home.database.reading() as connection:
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
            posts.c.id.in_([typed, post_at(connection, address_of(typed))])
            | (posts.c.author == typed)
            | posts.c.title.icontains(typed, autoescape=True)
        ]
        query = _POSTS.where(*conditions).order_by(briefs.c.sensitivity.desc())
        return list(connection.execute(query.offset(start).limit(PAGE + 1)))


def _unknown_urls(visit: Visit) -> list[Any]:
    """Without those that the site has come to know."""
    home, patterns = visit.site.home, visit.worker.settings.other_pages
    with home.ledger.reading() as connection:
        asked = connection.execute(
            unknown_urls.select().order_by(unknown_urls.c.count.desc()).limit(200)
        ).all()
    spellings = [each for address, _ in asked for each in (address, path_of(address))]
    with home.database.reading() as connection:
        known = set(
            connection.scalars(
                sa.select(posts.c.address).where(ACTIVE, posts.c.address.in_(spellings))
            )
        )
    return [
        row
        for row in asked
        if known.isdisjoint([row[0], path_of(row[0])]) and not fits(row[0], patterns)
    ]


@router.get("/demand")
def unmet(visit: SignedIn) -> Response:
    home, stock = visit.site.home, visit.worker.desk.watch.snapshot.stock
    with home.database.reading() as connection:
        stamp = latest_stamp(connection, "posts", "readings", "members", "campaigns")
    found = _demand(home, stock.catalog, stamp, stock.settings, now() // HOUR)
    return visit.page(
        "demand", rows=found, fewest=demand.FEWEST_AUTHORS, searched=demand.POSTS_SEARCHED
    )


@lru_cache(maxsize=1)
def _demand(home: Home, catalog: Catalog, *state: object) -> list[demand.Demand]:
    return demand.unmet_demand(home, catalog)
