"""Finds a site's ads by their words or their id."""

from wantads.matching.index.catalog import Catalog
from wantads.sites.site_storage import SiteStorage
from wantads.store.console_queries import ListedAd, ads_with_ids, unindexed_ads
from wantads.text.tokenizer import TOKENIZER

_MOST_FROM_INDEX = 50


def search_ads(storage: SiteStorage, catalog: Catalog, text: str) -> list[ListedAd]:
    """Return the ads that have `text` as their id, or that hold its words.

    Running ads are found through the index in `catalog`. The index lacks the paused ads and the
    newest changes, so those are searched by title, and come first.
    """
    index, terms = catalog.inventory.words, TOKENIZER.keys([text])
    eligible = index.ads_with_terms(terms) & catalog.inventory.live
    [rows], _ = index.candidates(terms, _MOST_FROM_INDEX, eligible)
    ids = [catalog.creative(row).ad.id for row in rows[rows >= 0].tolist()]
    with storage.database.reading() as connection:
        ads = unindexed_ads(connection, text, catalog.stamp)
        ads += ads_with_ids(connection, [text, *ids])
    return list({ad.id: ad for ad in ads}.values())
