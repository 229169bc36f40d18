"""Stores a shortlist of ads with each post, so that its first visitor doesn't wait for a search."""

from collections.abc import Sequence

from wantads.auction.market import Market
from wantads.auction.reach import OpenAds, Reach
from wantads.core.batches import in_batches
from wantads.core.parallel import progress
from wantads.core.times import now
from wantads.matching.default.packed_query import FEATURES_VERSION
from wantads.matching.default.page_query import PageQuery
from wantads.matching.default.saved_shortlist import (
    SavedShortlist,
    restore_shortlist,
    save_shortlist,
)
from wantads.matching.default.shortlist import Avoids, Shortlist, build_shortlist
from wantads.matching.index.catalog import Catalog
from wantads.sites.post_reading import POSTS_A_STEP, load_posts, read_due_posts, resolve_post
from wantads.sites.site_inventory import site_catalog
from wantads.sites.site_storage import SiteStorage
from wantads.store import page_records
from wantads.store.database import Database
from wantads.store.page_records import PostRecord
from wantads.store.rule_queries import load_campaigns, load_publisher_rules


def prepare_posts(storage: SiteStorage) -> None:
    """Read every post that is due, and bring every shortlist up to date."""
    read_due_posts(storage.database, storage.cache.encoder)
    catalog = site_catalog(storage.database, storage.cache)
    due = due_shortlists(storage.database, catalog)
    with progress("Matching posts", len(due)) as advance:
        for step in in_batches(due, POSTS_A_STEP):
            store_shortlists(storage.database, catalog, step)
            advance(len(step))


def due_shortlists(database: Database, catalog: Catalog) -> Sequence[str]:
    """Return the posts whose shortlist is missing, or too old for this `catalog`."""
    with database.reading() as connection:
        oldest = catalog.oldest_known_stamp
        return page_records.posts_to_shortlist(connection, FEATURES_VERSION, oldest)


def store_shortlists(database: Database, catalog: Catalog, ids: Sequence[str]) -> None:
    """Build and store the shortlists of the posts with these `ids`."""
    reach = site_reach(database, catalog)
    records, with_vetoes = [], set()
    for post in load_posts(database, ids).values():
        features = resolve_post(post).features
        if features and features.query:
            open_ads = reach.open_to((), features.language)
            shortlist = build_shortlist(features.query, catalog, open_ads.mask)
            saved = save_shortlist(shortlist, catalog, open_ads.scope)
            records.append(post._replace(shortlist_stamp=saved.stamp, shortlist=saved.content))
            if shortlist.ruled_out or Avoids.of(features.query):
                with_vetoes.add(post.id)
    with database.writing() as connection:
        page_records.save_shortlists(connection, records, with_vetoes)


def site_reach(database: Database, catalog: Catalog) -> Reach:
    """Return the reach of the `catalog`'s ads now. Unlike a server's, it knows of no spend."""
    with database.reading() as connection:
        market = Market(load_campaigns(connection), load_publisher_rules(connection), now=now())
    return Reach.for_serving(catalog, market)


def saved_shortlist_of(post: PostRecord) -> SavedShortlist | None:
    """Return the shortlist that is stored with a `post`, if it has one."""
    return SavedShortlist(post.shortlist_stamp, post.shortlist) if post.shortlist else None


def current_shortlist(
    saved: SavedShortlist | None, query: PageQuery, catalog: Catalog, open_ads: OpenAds
) -> Shortlist:
    """Return a page's shortlist among the `open_ads`: the `saved` one if it is still good."""
    restored = saved and restore_shortlist(saved, query, catalog, open_ads.mask, open_ads.scope)
    return restored or build_shortlist(query, catalog, open_ads.mask)
