"""Gets posts ready to be served: read, embedded, and with a shortlist of ads."""

from collections.abc import Sequence

from wantads.auction.page_context import KeptShortlist, shortlist_for
from wantads.core.parallel import batch_multiplier, progress
from wantads.matching.default.page_features import FEATURES_VERSION, unpack_query
from wantads.matching.index.catalog import Catalog
from wantads.sites.post_reading import STEP, plain_post, read_posts
from wantads.sites.site_inventory import site_catalog
from wantads.sites.site_storage import SiteStorage
from wantads.store import page_records
from wantads.store.bulk_statements import IDS_A_QUERY, in_batches
from wantads.store.database import Database
from wantads.text.page import whole_text


def prepare_posts(storage: SiteStorage) -> None:
    with storage.database.reading() as connection:
        due = page_records.unbriefed_ids(connection, FEATURES_VERSION)
    with progress("Reading posts", len(due)) as advance:
        for step in in_batches(due, min(STEP * batch_multiplier(), IDS_A_QUERY)):
            read_posts(storage.database, step, storage.cache.encoder)
            advance(len(step))
    catalog = site_catalog(storage.database, storage.cache)
    due = due_for_shortlist(storage.database, catalog)
    with progress("Matching posts", len(due)) as advance:
        for step in in_batches(due, STEP):
            keep_shortlists(storage.database, catalog, step)
            advance(len(step))


def due_for_shortlist(database: Database, catalog: Catalog) -> Sequence[str]:
    with database.reading() as connection:
        return page_records.ids_without_shortlist(connection, FEATURES_VERSION, catalog.horizon)


def keep_shortlists(database: Database, catalog: Catalog, ids: Sequence[str]) -> None:
    with database.reading() as connection:
        stored = [page_records.stored_page(connection, post) for post in ids]
    found = []
    for row in stored:
        if row and row.query and row.version == FEATURES_VERSION:
            query = unpack_query(row.query, whole_text(plain_post(row)))
            kept = KeptShortlist.of(shortlist_for(query, catalog, guarded=False), catalog)
            found.append((row.id, row.changed, kept.stamp, kept.content))
    with database.writing() as connection:
        page_records.save_shortlists(connection, found)
