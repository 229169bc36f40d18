"""Posts that the guard held back or nearly did, unknown urls, and unmet demand."""

from functools import lru_cache

from fastapi import Response

from wantads.core.errors import InputError
from wantads.core.times import HOUR, now
from wantads.matching.index.catalog import Catalog
from wantads.sites.review_lists import posts_to_review, unknown_urls
from wantads.sites.site_storage import SiteStorage
from wantads.sites.unmet_demand import FEWEST_AUTHORS, POSTS_SEARCHED, Demand, unmet_demand
from wantads.store.change_stamps import latest_stamp
from wantads.web.console.console_request import SignedIn, console_router

router = console_router()
_LISTS = {
    "held": "Held back",
    "lapsed": "Edited since you allowed them",
    "borderline": "Borderline",
    "overridden": "Your verdicts",
    "unknown": "Unknown urls",
}
_VERDICTS = {"sensitive": True, "safe": False, "guard": None}


@router.get("/posts")
def list_posts(console: SignedIn) -> Response:
    """List the posts that match the search, or else show one of the lists to review."""
    search = console.text("q")
    chosen = console.text("list")
    if search:
        chosen = ""
    elif chosen not in _LISTS:
        chosen = "held"
    if chosen == "unknown":
        urls = unknown_urls(console.storage)[console.window]
        return console.list_page("posts", urls, lists=_LISTS, chosen=chosen)
    posts = posts_to_review(console.storage, chosen, search, console.window)
    return console.list_page("posts", posts, lists=_LISTS, chosen=chosen)


@router.post("/posts")
def override_guard(console: SignedIn) -> Response:
    """Save the publisher's verdict on a post, or leave the post to the guard again."""
    verdict = console.text("verdict")
    if verdict not in _VERDICTS:
        raise InputError(f"The verdict must be one of: {', '.join(_VERDICTS)}.")
    console.site.override(console.text("key"), _VERDICTS[verdict])
    return console.redirect("posts", done="saved", list=console.text("list"), q=console.text("q"))


@router.get("/demand")
def show_demand(console: SignedIn) -> Response:
    """Show what several authors want and no running ad offers."""
    with console.database.reading() as connection:
        stamp = latest_stamp(connection, "posts", "readings", "members", "campaigns")
    version = stamp, console.settings, now() // HOUR
    rows = _cached_demand(console.storage, console.snapshot.catalog, version)
    return console.page("demand", rows=rows, fewest=FEWEST_AUTHORS, searched=POSTS_SEARCHED)


@lru_cache(maxsize=1)
def _cached_demand(storage: SiteStorage, catalog: Catalog, version: object) -> list[Demand]:
    """Return the unmet demand. It is slow to find, so it is kept until `version` changes."""
    return unmet_demand(storage, catalog)
