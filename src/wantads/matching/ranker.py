"""The interface that every matching method implements, and what a method is given to work with."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

from wantads.core.arrays import Mask
from wantads.matching.candidates import Candidate
from wantads.matching.index.inventory import Inventory
from wantads.matching.page_features import PageFeatures
from wantads.matching.profiles import Profile
from wantads.matching.word_ranking import rank_by_words, unread_page_terms
from wantads.reading.readings import Level
from wantads.text.encoder import Encoder
from wantads.text.languages import ENGLISH

Value = TypeVar("Value")


class Ranking(NamedTuple):
    """One way to order the ads for a page.

    `search` takes an inventory, a mask of the ads that it may return, and how many to consider.
    It returns the relevant ads, best first.
    """

    level: Level
    search: Callable[[Inventory, Mask, int], Iterable[Candidate]]


# Takes a read page and its author's profile. Returns rankings to try until one yields an ad.
Ranker = Callable[[PageFeatures, Profile], list[Ranking]]


class Cached(Protocol):
    """A cache on disk."""

    def __call__(self, kind: type[Value], key: str, build: Callable[[], Value]) -> Value:
        """Return the value of a `kind` that is saved under `key`. If there is none, `build` it."""


class Resources(NamedTuple):
    """What a method may need besides the ads and the page."""

    encoder: Encoder
    cached: Cached
    corpus: Callable[[], Iterable[str]]  # the texts in which co-occurring terms are counted
    corpus_key: str  # changes when those texts do


def rankings_for(
    page: PageFeatures, profile: Profile, ranker: Ranker, from_paper: bool
) -> list[Ranking]:
    """Return the `ranker`'s rankings, or one by shared words where it can't be used.

    That is so on a page that was not read, and for the paper's methods on any that isn't English.
    """
    if page.read and (page.language == ENGLISH or not from_paper):
        return ranker(page, profile)
    terms = unread_page_terms(page.text, page.language)
    return [Ranking("page", partial(rank_by_words, terms, "page"))]
