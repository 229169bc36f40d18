"""From the page that a request names to its placement, for one catalog."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any

from xxhash import xxh3_128_intdigest

from wantads.auction.campaigns import split_list
from wantads.auction.page_context import KeptShortlist, PageContext, open_to, shortlist_for
from wantads.auction.page_matching import Attempts
from wantads.core.errors import InputError
from wantads.core.ids import hash_id
from wantads.core.settings import Settings
from wantads.matching.candidates import Candidate
from wantads.matching.default.page_features import FEATURES_VERSION, brief_of, unpack_query
from wantads.matching.default.shortlist import LONGEST, Avoids, varied
from wantads.matching.index.catalog import Catalog
from wantads.matching.keywords import phrase_form
from wantads.matching.match_options import MatchOptions
from wantads.matching.profiles import Profile
from wantads.matching.word_ranking import rank_by_words, terms_of_unread
from wantads.reading.page_reader import ReadPage, read_pages
from wantads.reading.readings import Reading, Sentence
from wantads.serving.decision_messages import PageRequest
from wantads.serving.loading_cache import LoadingCache
from wantads.sites.member_profiles import load_members
from wantads.sites.post_reading import plain_post
from wantads.sites.site_inventory import site_engine
from wantads.sites.site_storage import SiteStorage
from wantads.store import page_records
from wantads.store.bulk_statements import Record
from wantads.text.languages import ENGLISH, checked_languages
from wantads.text.page import Page, PlainPage, plain_page, whole_text
from wantads.text.sentences import split_sentences
from wantads.text.urls import canonical_url, matches_pattern

PAPERS_METHODS = ("bcca", "pca")
_NO_PAGE, _UNKNOWN, _OTHER = PageContext("none"), PageContext("unknown"), PageContext("other")
_POSTS_KEPT = 20_000
_USUAL_URL = 500  # characters; a longer one is not kept in memory
_address = lru_cache(maxsize=8192)(canonical_url)


class PageContexts:
    def __init__(
        self, storage: SiteStorage, catalog: Catalog, settings: Settings, reads_posts: bool
    ) -> None:
        """A server leaves unread posts to its jobs. Elsewhere, one is read on demand."""
        self._storage, self._catalog, self._reads_posts = storage, catalog, reads_posts
        self._settings, self._languages = settings, checked_languages(settings.languages)
        self._posts: LoadingCache[PageContext] = LoadingCache(_POSTS_KEPT, "store")
        self._by_papers: LoadingCache[PageContext] = LoadingCache(_POSTS_KEPT, "papers")
        self._addresses: LoadingCache[str | PageContext] = LoadingCache(2 * _POSTS_KEPT, "store")
        self._texts: LoadingCache[PageContext] = LoadingCache(2000, "text")

    def placement(self, page: PageRequest | None, method: str, wait: bool) -> PageContext:
        if page is None:
            return _NO_PAGE
        if page.text is not None:
            given = page.id, page.title, page.author, page.text, method
            key = xxh3_128_intdigest(repr(given).encode())
            return self._texts.get(key, partial(self._of_text, page, method), wait)
        if page.id and (
            (found := self._post(page.id, method, wait)) is not _UNKNOWN or not page.url
        ):
            return found
        url = page.url or ""
        place = _address(url) if len(url) <= _USUAL_URL else canonical_url(url)
        post = self._addresses.get(hash_id(place), partial(self._post_at, place), wait)
        return self._post(post, method, wait) if isinstance(post, str) else post

    def forget(self, posts: Iterable[str] | None = None) -> None:
        self._posts.forget(posts)
        self._addresses.forget()
        self.forget_profiles()

    def forget_profiles(self) -> None:
        self._by_papers.forget()
        self._texts.forget()

    def _post(self, post: str, method: str, wait: bool) -> PageContext:
        if method in PAPERS_METHODS:
            return self._by_papers.get((post, method), partial(self._of_post, post, method), wait)
        return self._posts.get(post, partial(self._of_post, post, "best"), wait)

    def _post_at(self, place: str) -> str | PageContext:
        with self._storage.database.reading() as connection:
            post = page_records.post_at(connection, place) if place else None
        return post or (
            _OTHER if place and matches_pattern(place, self._settings.other_pages) else _UNKNOWN
        )

    def _of_post(self, post: str, method: str) -> PageContext:
        with self._storage.database.reading() as connection:
            row = page_records.stored_page(connection, post)
        if row is None:
            return _UNKNOWN
        blank, page = _blank(row), plain_post(row)
        if row.version == FEATURES_VERSION and row.language:
            kept = KeptShortlist(row.stamp, row.shortlist) if row.shortlist else None
            judged = self._judged(blank, row.language, row.sensitive, row.override)
            return self._placed(judged, page, row.language, row.query, kept, method)
        return (
            self._read(blank, page, method, row) if self._reads_posts else self._worded(blank, page)
        )

    def _of_text(self, asked: PageRequest, method: str) -> PageContext:
        page = plain_page(Page(asked.text or "", asked.title or "", "page.text", asked.author))
        if page.error:
            raise InputError(page.error)
        with self._storage.database.reading() as connection:
            row = page_records.stored_page(connection, asked.id) if asked.id else None
        # With a known id, the post's own author, tags and override hold for this text too.
        blank = _blank(row) if row else PageContext("unread", asked.id or "")
        return self._read(
            replace(blank, author=blank.author or asked.author or ""), page, method, row
        )

    def _read(
        self, blank: PageContext, page: PlainPage, method: str, row: Record | None = None
    ) -> PageContext:
        [found] = read_pages([page])
        reading = found.reading
        # Through its stored form, so that a page gets the same ads however it is named.
        brief = brief_of(found, self._storage.cache.encoder)
        judged = self._judged(blank, reading.language, reading.sensitive, row and row.override)
        return self._placed(judged, page, reading.language, brief, None, method)

    def _judged(
        self, blank: PageContext, language: str, sensitive: bool, override: Any
    ) -> PageContext:
        if override is None and language != ENGLISH:
            return replace(blank, state="read" if language in self._languages else "foreign")
        guarded = sensitive if override is None else override
        return replace(blank, state="sensitive" if guarded else "read")

    def _placed(
        self,
        blank: PageContext,
        page: PlainPage,
        language: str,
        brief: bytes | None,
        kept: KeptShortlist | None,
        method: str,
    ) -> PageContext:
        text, catalog, placed = whole_text(page), self._catalog, self._worded(blank, page)
        if brief is None:
            terms = terms_of_unread(text, language) if language != ENGLISH else []
            rank = partial(rank_by_words, terms, "page")
            return replace(placed, choices=self._by_place(rank, blank)) if terms else placed
        query = unpack_query(brief, text)
        shortlist, avoids = shortlist_for(query, catalog, blank.guarded, kept), Avoids.of(query)
        choices = {choice.row: choice._replace(sentence=None) for choice in shortlist.choices}
        if method in PAPERS_METHODS:
            found = self._by_place(self._papers_ranking(page, method), blank)
            vetoed = {
                row for row in found if avoids and avoids.against(catalog.creative(row).vector)
            }
            choices = {
                row: each for row, each in found.items() if row in choices or row not in vetoed
            }
        return replace(
            placed,
            choices=choices,
            ruled_out=frozenset(shortlist.ruled_out),
            avoids=avoids,
            has_targets=any(part.shown and part.kind in ("want", "like") for part in query.parts),
        )

    def _worded(self, blank: PageContext, page: PlainPage) -> PageContext:
        needed = self._catalog.has_negative_keywords
        return replace(blank, words=phrase_form(whole_text(page))) if needed else blank

    def _by_place(self, rank: Any, blank: PageContext) -> dict[int, Candidate]:
        """Likelihoods are no chances, so an ad's fit follows from its place."""
        catalog = self._catalog
        ranked = islice(rank(catalog.inventory, open_to(catalog, blank.guarded), LONGEST), LONGEST)
        return {
            choice.row: choice._replace(score=0.5 * 0.9**place, sentence=None)
            for place, choice in enumerate(varied(ranked, catalog.inventory, catalog.campaign_of))
        }

    def _papers_ranking(self, page: PlainPage, method: str) -> Any:
        profile = Profile()
        if page.author:
            with self._storage.database.reading() as connection:
                profile = load_members(connection, self._settings, [page.author]).profile(
                    page.author
                )
        sentences = tuple(map(Sentence, split_sentences(whole_text(page))))
        read = ReadPage(page, Reading(page.id, sentences=sentences))
        [[(_, rank)]] = self._papers_methods[method]([read], [profile])
        return rank

    @cached_property
    def _papers_methods(self) -> dict[str, Attempts]:
        engine = site_engine(self._storage.database, self._storage.cache)
        return {name: engine.method(MatchOptions(method=name)) for name in PAPERS_METHODS}  # type: ignore[arg-type]


def _blank(post: Record) -> PageContext:
    return PageContext(
        "unread", post.id, post.author or "", split_list((post.tags or "").casefold())
    )
