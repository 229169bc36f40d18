"""From the page that a request names to its placement, for one catalog."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any

from xxhash import xxh3_128_intdigest

from wantads.campaigns.terms import listed
from wantads.engine.catalog import Catalog
from wantads.engine.matcher import Attempts
from wantads.engine.options import MatchOptions
from wantads.engine.placement import KeptShortlist, Placement, open_to, shortlist_for
from wantads.foundation.errors import InputError
from wantads.foundation.ids import hash_of
from wantads.foundation.settings import Settings
from wantads.matching.briefs import BRIEF_VERSION, brief_of, unpacked
from wantads.matching.by_words import rank_by_words, terms_of_unread
from wantads.matching.choices import Choice
from wantads.matching.keywords import phrase_form
from wantads.matching.profiles import Profile
from wantads.matching.shortlist import LONGEST, Avoids, varied
from wantads.reading.pages import ReadPage, read_pages, whole_text
from wantads.reading.results import Reading, Sentence
from wantads.serving.memo import Memo
from wantads.serving.messages import PageRequest
from wantads.sites.home import Home
from wantads.sites.inventory import site_engine
from wantads.sites.posts import prepared_post
from wantads.sites.profiles import members_of
from wantads.store import briefs
from wantads.store.statements import Record
from wantads.tables.pages import Page, Prepared, prepare
from wantads.text.addresses import address_of, fits
from wantads.text.language import ENGLISH, checked_languages
from wantads.text.sentences import split_sentences

PAPERS_METHODS = ("bcca", "pca")
_NO_PAGE, _UNKNOWN, _OTHER = Placement("none"), Placement("unknown"), Placement("other")
_POSTS_KEPT = 20_000
_USUAL_URL = 500  # characters; a longer one is not kept in memory
_address = lru_cache(maxsize=8192)(address_of)


class Pages:
    def __init__(self, home: Home, catalog: Catalog, settings: Settings, reads_posts: bool) -> None:
        """A server leaves unread posts to its keeper. Elsewhere, one is read on demand."""
        self._home, self._catalog, self._reads_posts = home, catalog, reads_posts
        self._settings, self._languages = settings, checked_languages(settings.languages)
        self._posts: Memo[Placement] = Memo(_POSTS_KEPT, "store")
        self._by_papers: Memo[Placement] = Memo(_POSTS_KEPT, "papers")
        self._addresses: Memo[str | Placement] = Memo(2 * _POSTS_KEPT, "store")
        self._texts: Memo[Placement] = Memo(2000, "text")

    def placement(self, page: PageRequest | None, method: str, wait: bool) -> Placement:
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
        place = _address(url) if len(url) <= _USUAL_URL else address_of(url)
        post = self._addresses.get(hash_of(place), partial(self._post_at, place), wait)
        return self._post(post, method, wait) if isinstance(post, str) else post

    def forget(self, posts: Iterable[str] | None = None) -> None:
        self._posts.forget(posts)
        self._addresses.forget()
        self.forget_profiles()

    def forget_profiles(self) -> None:
        self._by_papers.forget()
        self._texts.forget()

    def _post(self, post: str, method: str, wait: bool) -> Placement:
        if method in PAPERS_METHODS:
            return self._by_papers.get((post, method), partial(self._of_post, post, method), wait)
        return self._posts.get(post, partial(self._of_post, post, "best"), wait)

    def _post_at(self, place: str) -> str | Placement:
        with self._home.database.reading() as connection:
            post = briefs.post_at(connection, place) if place else None
        return post or (_OTHER if place and fits(place, self._settings.other_pages) else _UNKNOWN)

    def _of_post(self, post: str, method: str) -> Placement:
        with self._home.database.reading() as connection:
            row = briefs.stored_page(connection, post)
        if row is None:
            return _UNKNOWN
        blank, page = _blank(row), prepared_post(row)
        if row.version == BRIEF_VERSION and row.language:
            kept = KeptShortlist(row.stamp, row.shortlist) if row.shortlist else None
            judged = self._judged(blank, row.language, row.sensitive, row.override)
            return self._placed(judged, page, row.language, row.query, kept, method)
        return (
            self._read(blank, page, method, row) if self._reads_posts else self._worded(blank, page)
        )

    def _of_text(self, asked: PageRequest, method: str) -> Placement:
        page = prepare(Page(asked.text or "", asked.title or "", "page.text", asked.author))
        if page.error:
            raise InputError(page.error)
        with self._home.database.reading() as connection:
            row = briefs.stored_page(connection, asked.id) if asked.id else None
        # With a known id, the post's own author, tags and override hold for this text too.
        blank = _blank(row) if row else Placement("unread", asked.id or "")
        return self._read(
            replace(blank, author=blank.author or asked.author or ""), page, method, row
        )

    def _read(
        self, blank: Placement, page: Prepared, method: str, row: Record | None = None
    ) -> Placement:
        [found] = read_pages([page])
        reading = found.reading
        # Through its stored form, so that a page gets the same ads however it is named.
        brief = brief_of(found, self._home.cache.encoder)
        judged = self._judged(blank, reading.language, reading.sensitive, row and row.override)
        return self._placed(judged, page, reading.language, brief, None, method)

    def _judged(self, blank: Placement, language: str, sensitive: bool, override: Any) -> Placement:
        if override is None and language != ENGLISH:
            return replace(blank, state="read" if language in self._languages else "foreign")
        guarded = sensitive if override is None else override
        return replace(blank, state="sensitive" if guarded else "read")

    def _placed(
        self,
        blank: Placement,
        page: Prepared,
        language: str,
        brief: bytes | None,
        kept: KeptShortlist | None,
        method: str,
    ) -> Placement:
        text, catalog, placed = whole_text(page), self._catalog, self._worded(blank, page)
        if brief is None:
            terms = terms_of_unread(text, language) if language != ENGLISH else []
            rank = partial(rank_by_words, terms, "page")
            return replace(placed, choices=self._by_place(rank, blank)) if terms else placed
        query = unpacked(brief, text)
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

    def _worded(self, blank: Placement, page: Prepared) -> Placement:
        needed = self._catalog.has_negative_keywords
        return replace(blank, words=phrase_form(whole_text(page))) if needed else blank

    def _by_place(self, rank: Any, blank: Placement) -> dict[int, Choice]:
        """Likelihoods are no chances, so an ad's fit follows from its place."""
        catalog = self._catalog
        ranked = islice(rank(catalog.inventory, open_to(catalog, blank.guarded), LONGEST), LONGEST)
        return {
            choice.row: choice._replace(score=0.5 * 0.9**place, sentence=None)
            for place, choice in enumerate(varied(ranked, catalog.inventory, catalog.campaign_of))
        }

    def _papers_ranking(self, page: Prepared, method: str) -> Any:
        profile = Profile()
        if page.author:
            with self._home.database.reading() as connection:
                profile = members_of(connection, self._settings, [page.author]).profile(page.author)
        sentences = tuple(map(Sentence, split_sentences(whole_text(page))))
        read = ReadPage(page, Reading(page.id, sentences=sentences))
        [[(_, rank)]] = self._papers_methods[method]([read], [profile])
        return rank

    @cached_property
    def _papers_methods(self) -> dict[str, Attempts]:
        engine = site_engine(self._home.database, self._home.cache)
        return {name: engine.method(MatchOptions(method=name)) for name in PAPERS_METHODS}  # type: ignore[arg-type]


def _blank(post: Record) -> Placement:
    return Placement("unread", post.id, post.author or "", listed((post.tags or "").casefold()))
