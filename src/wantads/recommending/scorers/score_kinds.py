"""Every score of a member for an ad is one of four kinds of product, with one contract.

`candidates` gives each member's best ads, without those they have `seen`, padded with -1.
`score` gives each member's score for their own list of ads, and 0 for a -1.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from wantads.core.arrays import Floats, Mask, Rows, read_only
from wantads.core.kernels import scratch_space
from wantads.core.kernels.dense_search import dots_at
from wantads.core.kernels.sparse_product import (
    Csr,
    Offsets,
    dots_with,
    product_top_k,
    sums_at,
    whole_product,
)
from wantads.core.kernels.top_k import NOTHING, top_k
from wantads.recommending.sparse_matrix import SparseMatrix


class Scores(Protocol):
    def candidates(self, k: int, allowed: Mask, seen: SparseMatrix) -> tuple[Rows, Floats]: ...

    def score(self, ads: Rows) -> Floats: ...


@dataclass(frozen=True)
class SparseScores:
    """``left @ right``. Only an ad with a positive score is a candidate."""

    left: SparseMatrix
    right: SparseMatrix

    def candidates(self, k: int, allowed: Mask, seen: SparseMatrix) -> tuple[Rows, Floats]:
        none = _no_offsets(self.right.width)
        return best_columns(self.left.weighted, self.right, none, allowed, seen.weighted, k)

    def score(self, ads: Rows) -> Floats:
        return sums_at(
            self.left.weighted, self.right.csr, ads, scratch_space.zeros(self.right.width)
        )

    def whole(self) -> Floats:
        return whole_product(self.left.weighted, self.right.csr, self.right.width)


@dataclass(frozen=True)
class BoundedScores:
    """``left @ ads.T``, with candidates from a `rough` product that visits far fewer entries."""

    left: SparseMatrix
    ads: SparseMatrix
    rough: SparseScores

    def candidates(self, k: int, allowed: Mask, seen: SparseMatrix) -> tuple[Rows, Floats]:
        rows = np.sort(self.rough.candidates(2 * k, allowed, seen)[0])
        return best_of(rows, self.score(rows), k)

    def score(self, ads: Rows) -> Floats:
        return dots_with(
            self.left.weighted, self.ads.weighted, ads, scratch_space.zeros(self.ads.width)
        )


@dataclass(frozen=True)
class DenseScores:
    """``left @ right.T``. A member whose vector is zero has no candidates."""

    left: Floats
    right: Floats
    among: Rows | None = None  # ascending; the only ads that can be candidates

    def candidates(self, k: int, allowed: Mask, seen: SparseMatrix) -> tuple[Rows, Floats]:
        rows, scores = np.full((len(self.left), k), -1), np.full((len(self.left), k), NOTHING)
        if not len(known := np.flatnonzero(self.left.any(axis=1))):
            return rows, scores
        among, unwanted = self.among, seen.take(known)
        if among is not None:
            unwanted, allowed = SparseMatrix.of(unwanted.scipy[:, among]), allowed[among]
        offered = self.left[known] @ (self.right if among is None else self.right[among]).T
        if not allowed.all():
            offered += np.where(allowed, np.float32(0), NOTHING)
        offered[unwanted.entry_rows, unwanted.columns] = NOTHING
        rows[known], scores[known] = top_k(offered, k)
        return rows if among is None else np.where(rows >= 0, among[rows], -1), scores

    def score(self, ads: Rows) -> Floats:
        return dots_at(read_only(self.left), read_only(self.right), ads)


@dataclass(frozen=True)
class FixedScores:
    """The same for every member, as popularity is."""

    offsets: Offsets

    def candidates(self, k: int, allowed: Mask, seen: SparseMatrix) -> tuple[Rows, Floats]:
        nothing = SparseMatrix.empty(len(seen), len(allowed))
        return best_columns(nothing.weighted, nothing, self.offsets, allowed, seen.weighted, k)

    def score(self, ads: Rows) -> Floats:
        return np.where(ads >= 0, self.offsets.values[ads], np.float32(0))


def best_of(rows: Rows, scores: Floats, k: int) -> tuple[Rows, Floats]:
    """The `k` best of each list, in which -1 is an empty place. The earlier wins a tie."""
    places, best = top_k(np.where(rows >= 0, scores, NOTHING), k)
    return np.where(places >= 0, np.take_along_axis(rows, places, axis=1), -1), best


def best_columns(
    left: Csr, right: SparseMatrix, offsets: Offsets, allowed: Mask, excluded: Csr, k: int
) -> tuple[Rows, Floats]:
    """The top `k` of each row of ``left @ right + offsets``."""
    scales, space = np.ones(len(left.starts) - 1, np.float32), scratch_space.zeros(len(allowed))
    return product_top_k(left, scales, right.csr, offsets, read_only(allowed), excluded, k, space)


def block_size(ads: int) -> int:
    """Members to score at once, so that a dense block of scores stays within 16 MB."""
    return min(max(4_000_000 // max(ads, 1), 1), 256)


_no_offsets = lru_cache(maxsize=4)(Offsets.none)
