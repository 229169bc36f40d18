"""A few hundred candidate ads for each member, with their scores, and how a list is measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows
from wantads.core.kernels.top_k import NOTHING, top_k
from wantads.recommending.scorers.score_kinds import Scores
from wantads.recommending.sparse_matrix import SparseMatrix


@dataclass(frozen=True)
class CandidatePool:
    """Each member's candidate `ads`, padded with -1, and their `scores` by name.

    Every array is member x place, and a place is a position in one member's list.
    """

    ads: Rows
    scores: dict[str, Floats]

    @classmethod
    def of(cls, ads: Rows, scores: Mapping[str, Scores]) -> Self:
        """Work out each of `scores` for each member's list of `ads`."""
        return cls(ads, {name: score.score(ads) for name, score in scores.items()})

    @classmethod
    def joined(cls, pools: Sequence[Self]) -> Self:
        """Put the members of `pools` together, with the scores that all of them have."""
        names = [name for name in pools[0].scores if all(name in pool.scores for pool in pools)]
        scores = {name: stack_padded([pool.scores[name] for pool in pools], 0) for name in names}
        return cls(stack_padded([pool.ads for pool in pools], -1), scores)

    @property
    def nonzero_scores(self) -> dict[str, Floats]:
        """The scores that are not zero for every candidate."""
        return {name: values for name, values in self.scores.items() if values.any()}

    def take(self, members: Array) -> "CandidatePool":
        """Return the pool of some `members`, given as rows or as a mask."""
        scores = {name: values[members] for name, values in self.scores.items()}
        return CandidatePool(self.ads[members], scores)

    def best_places(self, values: Array, k: int) -> Rows:
        """Return each member's `k` places with the highest `values`, padded with -1."""
        return top_k(np.where(self.ads >= 0, values, NOTHING).astype(np.float32), k)[0]


def stack_padded(parts: Sequence[Array], filler: int) -> Array:
    """Put `parts` one under another, and pad the narrower ones with `filler`."""
    width = max(part.shape[1] for part in parts)
    padded = [np.pad(p, ((0, 0), (0, width - p.shape[1])), constant_values=filler) for p in parts]
    return np.vstack(padded)


def candidates_of(
    scores: Mapping[str, Scores],
    sizes: Mapping[str, int],
    allowed: Mask,
    seen: SparseMatrix,
    extra: Rows | None = None,
) -> Rows:
    """Return the union of several scores' best ads for each member, ascending and padded with -1.

    Args:
        scores: The scores, by name.
        sizes: How many ads each score proposes. One that isn't named proposes none.
        allowed: The ads that may be proposed.
        seen: Each member's ads that may not be.
        extra: Further candidates for each member.
    """
    lists = [scores[n].candidates(k, allowed, seen)[0] for n, k in sizes.items() if n in scores]
    if extra is not None:
        lists.append(extra)
    ads = np.sort(np.hstack(lists), axis=1)
    ads[:, 1:][ads[:, 1:] == ads[:, :-1]] = -1
    # As unsigned numbers, the -1s sort last.
    ads = np.sort(ads.view(np.uint64), axis=1).view(np.int64)
    return np.ascontiguousarray(ads[:, : (ads >= 0).sum(axis=1).max(initial=1)])


def hits_in(ads: Rows, clicks: SparseMatrix) -> Mask:
    """Return which of each member's `ads` are in their row of `clicks`."""
    clicked_cells = clicks.entry_rows * clicks.width + clicks.columns
    cells = np.arange(len(ads))[:, None] * clicks.width + ads
    return (ads >= 0) & np.isin(cells, clicked_cells)


def ndcg(hits: Array, click_counts: Rows) -> Array:
    """Return each member's nDCG, from the `hits` in their ranked list and their `click_counts`."""
    discounts = 1 / np.log2(np.arange(hits.shape[1]) + 2)
    ideal = np.cumsum(discounts)[np.clip(click_counts, 1, len(discounts)) - 1]
    return np.asarray(hits @ discounts / ideal)
