"""Stores a shortlist of ads with each post, so that its first visitor doesn't wait for a search."""

from collections.abc import Sequence

from wantads.core.batches import in_batches
from wantads.core.parallel import progress
from wantads.matching.default.packed_query import FEATURES_VERSION
from wantads.matching.default.saved_shortlist import save_shortlist
from wantads.matching.default.shortlist import build_shortlist
from wantads.matching.index.catalog import Catalog
from wantads.sites.post_reading import POSTS_A_STEP, load_posts, read_due_posts, resolve_post
from wantads.sites.site_inventory import site_catalog
from wantads.sites.site_storage import SiteStorage
from wantads.store import page_records
from wantads.store.database import Database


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
    records = []
    for post in load_posts(database, ids).values():
        features = resolve_post(post).features
        if features and features.query:
            saved = save_shortlist(build_shortlist(features.query, catalog), catalog)
            records.append(post._replace(shortlist_stamp=saved.stamp, shortlist=saved.content))
    with database.writing() as connection:
        page_records.save_shortlists(connection, records)
