"""`match` on a site: with its ads, authors' profiles, overrides, blocks and targeting."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from wantads.auction.market import Market
from wantads.auction.page_context import ResolvedPage
from wantads.auction.page_matching import PageMatcher
from wantads.auction.reach import Reach
from wantads.core.batches import in_batches
from wantads.matching.candidates import Matches
from wantads.matching.index.catalog import Catalog
from wantads.matching.match_options import MatchOptions
from wantads.sites.member_profiles import author_profile
from wantads.sites.post_reading import POSTS_A_STEP, load_posts, resolve_post, unknown_post
from wantads.sites.site_inventory import site_matcher
from wantads.sites.site_storage import SiteStorage
from wantads.store.change_stamps import latest_stamp
from wantads.store.rule_queries import load_campaigns, load_publisher_rules
from wantads.tables.page_sources import Pages, load_pages, unless_lone_error
from wantads.text.languages import checked_languages


class SiteMatcher:
    """Matches pages and posts with a site's ads, which it keeps loaded until they change."""

    def __init__(self, storage: SiteStorage) -> None:
        self._storage = storage
        self._loaded: tuple[int, PageMatcher, Catalog] | None = None

    def stream(
        self, pages: Pages, posts: Iterable[str], author: str | None, options: MatchOptions
    ) -> Iterator[Matches]:
        """Yield the matches for `pages`, by this `author` if they name none, then for `posts`."""
        languages = self._storage.languages() | checked_languages(options.allow_languages)
        matcher = self._current_matcher()
        given = (page._replace(author=page.author or author) for page in load_pages(pages))
        stored = self._resolve_posts([posts] if isinstance(posts, str) else map(str, posts))
        resolved = chain(matcher.read(given, options), stored)
        return unless_lone_error(
            matcher.match(resolved, replace(options, allow_languages=languages))
        )

    def _resolve_posts(self, ids: Iterable[str]) -> Iterator[ResolvedPage]:
        for step in in_batches(ids, POSTS_A_STEP):
            posts = load_posts(self._storage.database, step, self._storage.cache.encoder)
            for post in step:
                if post in posts:
                    yield resolve_post(posts[post])
                else:
                    yield ResolvedPage(unknown_post(post), None)

    def _current_matcher(self) -> PageMatcher:
        storage = self._storage
        with storage.database.reading() as connection:
            stamp = latest_stamp(connection, "ads", "posts")
            market = Market(load_campaigns(connection), load_publisher_rules(connection))
        if self._loaded is None or self._loaded[0] != stamp:
            matcher = site_matcher(storage.database, storage.cache)
            self._loaded = stamp, matcher, Catalog(matcher.inventory, stamp, ())
        _, matcher, catalog = self._loaded
        return replace(
            matcher,
            market=market,
            profile_of=partial(author_profile, storage),
            site_reach=Reach.for_matching(catalog, market),
        )
