"""What every matching method returns, and the rules that bind them all."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from wantads.core.arrays import Floats, Mask
from wantads.matching.index.ad_columns import Ad
from wantads.matching.index.inventory import Inventory
from wantads.matching.keywords import keyword_in, phrase_form
from wantads.reading.readings import Level
from wantads.text.tokenizer import words

NEAR_DUPLICATE = 0.88  # cosine
_SHORTLISTS = (40, 300, 2500)
_VERBS: dict[Level, str] = {
    "intention": "the author wants",
    "sentiment": "the author likes",
    "profile": "the author's profile has",
    "page": "the page mentions",
}


class Candidate(NamedTuple):
    row: int
    score: float
    level: Level
    target: str | None = None
    sentence: str | None = None


# A level, and its ranking of the allowed ads for a given size of shortlist.
Ranking = tuple[Level, Callable[[Inventory, Mask, int], Iterable[Candidate]]]


@dataclass(frozen=True)
class MatchedAd:
    id: str
    title: str
    score: float
    why: str
    level: Level
    target: str | None
    sentence: str | None
    description: str
    url: str | None


@dataclass(frozen=True)
class Matches:
    id: str
    level: Level = "page"
    ads: tuple[MatchedAd, ...] = ()
    sensitive: bool = False
    language: str = "en"
    read: bool = True
    note: str | None = None
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def choose(
    rank: Callable[[int], Iterable[Candidate]], inventory: Inventory, page_text: str, top: int
) -> list[MatchedAd]:
    """The best `top` that `rank` offers, without vetoed ads and near-duplicates.

    `rank` is given the size of shortlist to consider, which grows when too many drop out.
    """
    form = phrase_form(page_text)
    for size in _SHORTLISTS:
        chosen: list[MatchedAd] = []
        vectors: list[Floats] = []
        titles: set[str] = set()
        dropped = 0
        for choice in rank(max(size, 2 * top)):
            ad, [vector] = inventory[choice.row], inventory.vectors(np.array([choice.row]))
            title = " ".join(words(ad.title))
            repeats = title in titles or any(vector @ other >= NEAR_DUPLICATE for other in vectors)
            if repeats or keyword_in(ad.negative_keywords, form):
                dropped += 1
                continue
            chosen.append(_matched(ad, choice))
            vectors.append(vector)
            titles.add(title)
            if len(chosen) == top:
                return chosen
        if dropped < size // 2:
            break
    return chosen


def describe_match(choice: Candidate) -> str:
    _, _, level, target, sentence = choice
    why = f'{_VERBS[level]} "{target}"' if target else "close to the page's topic"
    return why + (f' ("{sentence}")' if sentence else "")


def _matched(ad: Ad, choice: Candidate) -> MatchedAd:
    _, score, level, target, sentence = choice
    return MatchedAd(
        ad.id,
        ad.title,
        round(score, 4),
        f"{level}: {describe_match(choice)}",
        level,
        target,
        sentence,
        ad.description,
        ad.url or None,
    )
