"""The ads that suit a page, found ahead of any request and for any state of the campaigns."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows
from wantads.matching.candidates import NEAR_DUPLICATE, Candidate
from wantads.matching.default.page_query import PageQuery
from wantads.matching.default.relevance_model import (
    AVOID,
    LIKE,
    WANT,
    retrieve_rows,
    shipped_relevance_model,
)
from wantads.matching.index.inventory import Inventory

LONGEST, MOST_OF_A_CAMPAIGN = 48, 16
_SEARCHED, _ROUNDS = 40, 3
# Stricter than for the page's own ads: here nothing on the page speaks for the ad.
_CLOSE_TO_AVOID = 0.3


class Shortlist(NamedTuple):
    choices: list[Candidate]  # above the relevance floor, best first
    ruled_out: list[int]


@dataclass(frozen=True, slots=True)
class Avoids:
    """Holds ads from elsewhere, such as the viewer's own, to what the page has ruled out."""

    texts: list[str]
    vectors: Floats  # theirs, and then those of the wants and likes

    @classmethod
    def of(cls, query: PageQuery) -> Self | None:
        shown = np.array([part.shown for part in query.parts])
        avoided = np.flatnonzero(shown & (query.kinds == AVOID))
        wished = np.flatnonzero(shown & np.isin(query.kinds, (WANT, LIKE)))
        texts = [query.parts[i].text for i in avoided.tolist()]
        return cls(texts, query.vectors[[*avoided, *wished]]) if texts else None

    def against(self, vector: Floats) -> str | None:
        cosines = self.vectors @ vector
        nearest = int(cosines.argmax())
        close = nearest < len(self.texts) and cosines[nearest] >= _CLOSE_TO_AVOID
        return self.texts[nearest] if close else None


def shortlist_of(
    query: PageQuery, inventory: Inventory, allowed: Mask, campaigns: Array
) -> Shortlist:
    """Each round leaves out the campaigns found so far, so that a large one can't hide the rest."""
    space, found, remaining = shipped_relevance_model().space, [], allowed
    for _ in range(_ROUNDS):
        found.append(retrieve_rows(space, query, inventory, remaining, _SEARCHED))
        present = np.bincount(campaigns[found[-1]], minlength=campaigns.max(initial=0) + 1)
        remaining = remaining & (present < MOST_OF_A_CAMPAIGN // 4)[campaigns]
        if not remaining.any() or present.max() < MOST_OF_A_CAMPAIGN // 4:
            break
    against = [
        space.for_search(space.summaries(query)[1:]),
        query.vectors[query.kinds == AVOID][:8],
    ]
    found.append(inventory.nearest(np.vstack(against), _SEARCHED // 2, allowed).ravel())
    rows = np.unique(np.concatenate(found))
    return extended(Shortlist([], []), query, inventory, rows[rows >= 0], campaigns)


def extended(
    known: Shortlist, query: PageQuery, inventory: Inventory, rows: Rows, campaigns: Array
) -> Shortlist:
    """With the ads in `rows` weighed too."""
    if not len(rows):
        return known
    choices, ruled_out = shipped_relevance_model().verdicts(query, inventory, rows)
    ranked = sorted([*known.choices, *choices], key=lambda choice: -choice.score)
    return Shortlist(varied(ranked, inventory, campaigns), [*known.ruled_out, *ruled_out.tolist()])


def varied(ranked: Iterable[Candidate], inventory: Inventory, campaigns: Array) -> list[Candidate]:
    """Near-duplicates stay only across campaigns, since either campaign may stop."""
    choices = list(ranked)
    vectors = inventory.vectors(np.array([choice.row for choice in choices], np.int64))
    by_campaign: dict[int, list[int]] = defaultdict(list)
    for place, choice in enumerate(choices):
        kept = by_campaign[campaigns[choice.row]]
        if (
            len(kept) < MOST_OF_A_CAMPAIGN
            and (vectors[kept] @ vectors[place] < NEAR_DUPLICATE).all()
        ):
            kept.append(place)
    # Every campaign's best comes before any campaign's second.
    turns = sorted(
        (turn, place) for kept in by_campaign.values() for turn, place in enumerate(kept)
    )
    return [choices[place] for place in sorted(place for _, place in turns[:LONGEST])]
