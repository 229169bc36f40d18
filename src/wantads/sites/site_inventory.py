"""A site's inventory: the newest cached base, with the ads that changed since as its tail."""

from collections.abc import Iterator

from wantads.auction.page_matching import PageMatcher
from wantads.core.errors import InputError
from wantads.core.remedies import Remedy
from wantads.matching.index.ad_columns import split_by_status
from wantads.matching.index.catalog import RECENT_ADS, Catalog
from wantads.matching.index.inventory import Inventory, Segment
from wantads.matching.ranker import Resources
from wantads.sites.post_reading import stored_pages
from wantads.store import post_readings, serving_queries
from wantads.store.change_stamps import latest_stamp
from wantads.store.database import Database
from wantads.store.index_cache import IndexCache
from wantads.text.page import whole_text

_BASES_SOUGHT = 500  # how many changes back a cached base is looked for
_POSTS_IN_CORPUS = 50_000


def site_matcher(database: Database, cache: IndexCache) -> PageMatcher:
    """Return a matcher for the site's ads. Its corpus is those and the newest ordinary posts.

    Raises:
        InputError: The site has no ads.
    """
    inventory, base_stamp = _load_inventory(database, cache)
    if not base_stamp:
        raise InputError("The site has no ads.", Remedy.IMPORT_TABLE, table="ads")
    with database.reading() as connection:
        # Terms are counted again only when the posts have doubled: one post changes little.
        key = f"{_cache_key(base_stamp)} {post_readings.count_read(connection).bit_length()}"

    def corpus() -> Iterator[str]:
        yield from (ad.text for ad in inventory.base.ads)
        with database.reading() as connection:
            ids = post_readings.ordinary_ids(connection, _POSTS_IN_CORPUS)
        yield from map(whole_text, stored_pages(database, ids))

    return PageMatcher(inventory, Resources(cache.encoder, cache.get, corpus, key))


def site_catalog(database: Database, cache: IndexCache) -> Catalog:
    """Return the site's active ads, ready to be served."""
    with database.reading() as connection:
        stamp = latest_stamp(connection, "ads")
        recent = serving_queries.latest_changed_ads(connection, RECENT_ADS)
    inventory, _ = _load_inventory(database, cache)
    return Catalog(inventory, stamp, recent)


def _load_inventory(database: Database, cache: IndexCache) -> tuple[Inventory, int]:
    """Return the inventory and the stamp of its base. One process embeds while the others wait."""
    with cache.lock():
        with database.reading() as connection:
            stamps = serving_queries.latest_ad_stamps(connection, _BASES_SOUGHT)
            if not stamps:
                return Inventory.of(Segment.of([], cache.embed)), 0
            bases = ((cache.find(Segment, _cache_key(stamp)), stamp) for stamp in stamps)
            base, since = next(((base, stamp) for base, stamp in bases if base), (None, 0))
            active, stopped = split_by_status(serving_queries.ads_changed_since(connection, since))
        if base is None:
            base = Segment.of(active, cache.embed)
        else:
            inventory = Inventory.of(base)
            if active or stopped:
                inventory = inventory.updated(active, stopped, cache.embed)
            if not inventory.needs_compaction:
                return inventory, since
            base = inventory.compacted()
        if not base.vectors.is_provisional:
            base = cache.save(_cache_key(stamps[0]), base)
        return Inventory.of(base), stamps[0]


def _cache_key(stamp: int) -> str:
    return f"site {stamp}"
