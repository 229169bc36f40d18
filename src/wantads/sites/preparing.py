"""Gets posts ready to be served: read, embedded, and with a shortlist of ads."""

from collections.abc import Sequence

from wantads.engine.catalog import Catalog
from wantads.engine.placement import KeptShortlist, shortlist_for
from wantads.foundation.parallel import progress, scale
from wantads.matching.briefs import BRIEF_VERSION, unpacked
from wantads.reading.pages import whole_text
from wantads.sites.home import Home
from wantads.sites.inventory import site_catalog
from wantads.sites.posts import STEP, prepared_post, read_posts
from wantads.store import briefs
from wantads.store.database import Database
from wantads.store.statements import IDS_A_QUERY, in_steps


def prepare_posts(home: Home) -> None:
    with home.database.reading() as connection:
        due = briefs.unbriefed_ids(connection, BRIEF_VERSION)
    with progress("Reading posts", len(due)) as advance:
        for step in in_steps(due, min(STEP * scale(), IDS_A_QUERY)):
            read_posts(home.database, step, home.cache.encoder)
            advance(len(step))
    catalog = site_catalog(home.database, home.cache)
    due = due_for_shortlist(home.database, catalog)
    with progress("Matching posts", len(due)) as advance:
        for step in in_steps(due, STEP):
            keep_shortlists(home.database, catalog, step)
            advance(len(step))


def due_for_shortlist(database: Database, catalog: Catalog) -> Sequence[str]:
    with database.reading() as connection:
        return briefs.ids_without_shortlist(connection, BRIEF_VERSION, catalog.horizon)


def keep_shortlists(database: Database, catalog: Catalog, ids: Sequence[str]) -> None:
    with database.reading() as connection:
        stored = [briefs.stored_page(connection, post) for post in ids]
    found = []
    for row in stored:
        if row and row.query and row.version == BRIEF_VERSION:
            query = unpacked(row.query, whole_text(prepared_post(row)))
            kept = KeptShortlist.of(shortlist_for(query, catalog, guarded=False), catalog)
            found.append((row.id, row.changed, kept.stamp, kept.content))
    with database.writing() as connection:
        briefs.save_shortlists(connection, found)
