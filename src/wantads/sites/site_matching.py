"""`match` on a site."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from wantads.matching.candidates import Matches
from wantads.matching.match_options import MatchOptions
from wantads.sites.member_profiles import author_profile
from wantads.sites.post_reading import stored_pages
from wantads.sites.site_inventory import site_engine
from wantads.sites.site_storage import SiteStorage
from wantads.tables.page_sources import Pages, load_pages, unless_lone_error
from wantads.text.languages import checked_languages


class SiteMatcher:
    """Matches pages and posts with a site's ads."""

    def __init__(self, storage: SiteStorage) -> None:
        self._storage = storage

    def stream(
        self, pages: Pages, posts: Iterable[str], author: str | None, options: MatchOptions
    ) -> Iterator[Matches]:
        """Yield the matches for `pages`, and then for the site's own `posts`."""
        storage = self._storage
        languages = {*storage.languages(), *checked_languages(options.allow_languages)}
        given = (page._replace(author=page.author or author) for page in load_pages(pages))
        own = stored_pages(storage.database, [posts] if isinstance(posts, str) else map(str, posts))
        prepared = unless_lone_error(chain(given, own))
        engine = site_engine(storage.database, storage.cache, lambda a: author_profile(storage, a))
        return engine.match(prepared, replace(options, allow_languages=languages))
