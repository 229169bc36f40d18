"""A few hundred candidate ads for each member, with every score that is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows
from wantads.core.kernels.top_k import NOTHING, top_k
from wantads.recommending.scorers.score_kinds import Scores
from wantads.recommending.sparse_matrix import SparseMatrix


@dataclass(frozen=True)
class Pool:
    ads: Rows  # member x place, padded with -1
    scores: dict[str, Floats]

    @classmethod
    def joined(cls, pools: Sequence["Pool"]) -> "Pool":
        names = [name for name in pools[0].scores if all(name in pool.scores for pool in pools)]
        scores = {name: stacked([pool.scores[name] for pool in pools], 0) for name in names}
        return cls(stacked([pool.ads for pool in pools], -1), scores)

    def take(self, members: Array) -> "Pool":
        return Pool(
            self.ads[members], {name: found[members] for name, found in self.scores.items()}
        )

    def best_places(self, ranking: Array, k: int) -> Rows:
        """Each member's `k` best places under `ranking`, padded with -1."""
        return top_k(np.where(self.ads >= 0, ranking, NOTHING).astype(np.float32), k)[0]


def stacked(parts: Sequence[Array], filler: int) -> Array:
    """One under another, with the narrower ones filled up."""
    width = max(part.shape[1] for part in parts)
    return np.vstack(
        [np.pad(p, ((0, 0), (0, width - p.shape[1])), constant_values=filler) for p in parts]
    )


def candidates_of(
    scores: Mapping[str, Scores],
    sizes: Mapping[str, int],
    allowed: Mask,
    seen: SparseMatrix,
    extra: Rows | None = None,
) -> Rows:
    """The union of the named scores' best ads, in the order of their rows."""
    found = [
        scores[name].candidates(size, allowed, seen)[0]
        for name, size in sizes.items()
        if name in scores
    ]
    ads = np.sort(np.hstack(found if extra is None else [*found, extra]), axis=1)
    ads[:, 1:][ads[:, 1:] == ads[:, :-1]] = -1
    # As unsigned numbers, the -1s sort last.
    ads = np.sort(ads.view(np.uint64), axis=1).view(np.int64)
    return np.ascontiguousarray(ads[:, : (ads >= 0).sum(axis=1).max(initial=1)])


def hits_in(ads: Rows, clicks: SparseMatrix) -> Mask:
    """Which of each member's ads are among their row of `clicks`."""
    clicked = clicks.entry_rows * clicks.width + clicks.columns
    return np.asarray(
        (ads >= 0) & np.isin(np.arange(len(ads))[:, None] * clicks.width + ads, clicked)
    )


def ndcg(hits: Array, relevant: Rows) -> Array:
    """For each member, from whether each place of their ranking holds a clicked ad."""
    discounts = 1 / np.log2(np.arange(hits.shape[1]) + 2)
    return np.asarray(
        hits @ discounts / np.cumsum(discounts)[np.clip(relevant, 1, len(discounts)) - 1]
    )
