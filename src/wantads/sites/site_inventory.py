"""A site's inventory: the newest cached base, with the ads that changed since as its tail."""

from collections.abc import Callable, Iterator

import sqlalchemy as sa

from wantads.auction.page_matching import Engine
from wantads.core.errors import InputError
from wantads.matching.index.ad_columns import split_by_status
from wantads.matching.index.catalog import RECENT_ADS, Catalog
from wantads.matching.index.inventory import Inventory, Segment
from wantads.matching.methods import Corpus, Resources
from wantads.matching.profiles import Profile
from wantads.sites.post_reading import stored_pages
from wantads.store.database import Database, latest_stamp
from wantads.store.index_cache import IndexCache
from wantads.store.post_readings import ordinary_ids
from wantads.store.site_schema import ads, changes, readings
from wantads.store.table_queries import count_rows
from wantads.text.page import whole_text

_BASES_SOUGHT = 500  # changes
_POSTS_IN_CORPUS = 50_000


def site_engine(
    database: Database,
    cache: IndexCache,
    profile_of: Callable[[str], Profile] = lambda _: Profile(),
) -> Engine:
    """Terms co-occur in the site's ads and in its newest posts that aren't sensitive."""
    inventory, base_stamp = site_inventory(database, cache)
    if not base_stamp:
        raise InputError("The site has no ads. Add some with: wantads import ads FILE")
    with database.reading() as connection:
        # Counting again for every new post would cost far more than it changes.
        key = f"{_key(base_stamp)} {count_rows(connection, readings).bit_length()}"

    def texts() -> Iterator[str]:
        yield from (ad.text for ad in inventory.base.ads)
        with database.reading() as connection:
            ids = ordinary_ids(connection, _POSTS_IN_CORPUS)
        yield from map(whole_text, stored_pages(database, ids))

    return Engine(inventory, Resources(cache.encoder, cache.get, Corpus(key, texts)), profile_of)


def site_catalog(database: Database, cache: IndexCache) -> Catalog:
    with database.reading() as connection:
        stamp = latest_stamp(connection, "ads")
        latest = sa.select(ads.c.id, ads.c.changed).order_by(ads.c.changed.desc())
        recent = [(key, at) for key, at in connection.execute(latest.limit(RECENT_ADS))]
    return Catalog(site_inventory(database, cache)[0], stamp, recent)


def site_inventory(database: Database, cache: IndexCache) -> tuple[Inventory, int]:
    """The inventory, and the stamp of its base. One process embeds while others wait."""
    with cache.alone():
        return _inventory(database, cache)


def _inventory(database: Database, cache: IndexCache) -> tuple[Inventory, int]:
    with database.reading() as connection:
        recent = (
            sa.select(changes.c.stamp)
            .where(changes.c.subject == "ads")
            .order_by(changes.c.stamp.desc())
        )
        stamps = connection.scalars(recent.limit(_BASES_SOUGHT)).all()
        if not stamps:
            return Inventory.of(Segment.of([], cache.embed)), 0
        bases = ((cache.find(Segment, _key(stamp)), stamp) for stamp in stamps)
        base, since = next(((base, stamp) for base, stamp in bases if base), (None, 0))
        changed = connection.execute(
            ads.select().where(ads.c.changed > since).order_by(ads.c.id)
        ).mappings()
        running, stopped = split_by_status(changed)
    if base is None:
        return Inventory.of(cache.keep(_key(stamps[0]), Segment.of(running, cache.embed))), stamps[
            0
        ]
    inventory = Inventory.of(base)
    if running or stopped:
        inventory = inventory.updated(running, stopped, cache.embed)
    if inventory.needs_compaction:
        return Inventory.of(cache.keep(_key(stamps[0]), inventory.compacted())), stamps[0]
    return inventory, since


def _key(stamp: int) -> str:
    return f"site {stamp}"
