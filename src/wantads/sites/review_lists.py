"""The lists that a publisher reviews: the guard's verdicts, and urls that match no post."""

from wantads.reading.guard import shipped_guard
from wantads.sites.site_storage import SiteStorage
from wantads.store import console_queries
from wantads.text.languages import ENGLISH
from wantads.text.urls import matches_pattern, url_path

_MOST_URLS = 200


def posts_to_review(
    storage: SiteStorage, list_name: str, search: str, window: slice
) -> list[console_queries.ListedPost]:
    """Return a `window` of posts, the most sensitive first.

    They are those that match `search` or, if that is empty, those of the list named "held",
    "borderline" or "overridden".
    """
    with storage.database.reading() as connection:
        if search:
            return console_queries.search_posts(connection, search, window)
        if list_name == "borderline":
            return console_queries.borderline_posts(connection, shipped_guard().threshold, window)
        if list_name == "overridden":
            return console_queries.overridden_posts(connection, window)
        return console_queries.held_posts(connection, storage.languages() - {ENGLISH}, window)


def unknown_urls(storage: SiteStorage) -> list[tuple[str, int]]:
    """Return the urls that the tag asked for and the site still doesn't know, with their counts."""
    with storage.ledger.reading() as connection:
        counts = console_queries.unknown_url_counts(connection, _MOST_URLS)
    with storage.database.reading() as connection:
        known = console_queries.known_addresses(connection, [*counts, *map(url_path, counts)])
    other_pages = storage.settings.other_pages
    return [
        (url, count)
        for url, count in counts.items()
        if known.isdisjoint([url, url_path(url)]) and not matches_pattern(url, other_pages)
    ]
