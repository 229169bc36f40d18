"""Every score of a member for an ad is one of three kinds of product, with one contract.

`candidates` gives each member's best ads, without those they have `seen`, padded with -1.
`score` gives each member's score for their own list of ads, and 0 for a -1.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from wantads.filtering.matrix import Matrix
from wantads.foundation.arrays import Floats, Mask, Rows, frozen
from wantads.kernels import scratch
from wantads.kernels.dense import dots_at
from wantads.kernels.sparse import Csr, Offsets, product_top_k, sums_at, whole_product
from wantads.kernels.top_k import NOTHING, top_k


class Scores(Protocol):
    def candidates(self, k: int, allowed: Mask, seen: Matrix) -> tuple[Rows, Floats]: ...

    def score(self, ads: Rows) -> Floats: ...


@dataclass(frozen=True)
class SparseScores:
    """``left @ right``. Only an ad with a positive score is a candidate."""

    left: Matrix
    right: Matrix

    def candidates(self, k: int, allowed: Mask, seen: Matrix) -> tuple[Rows, Floats]:
        none = _no_offsets(self.right.width)
        return best_columns(self.left.weighted, self.right, none, allowed, seen.weighted, k)

    def score(self, ads: Rows) -> Floats:
        return sums_at(self.left.weighted, self.right.csr, ads, scratch.zeros(self.right.width))

    def whole(self) -> Floats:
        return whole_product(self.left.weighted, self.right.csr, self.right.width)


@dataclass(frozen=True)
class DenseScores:
    """``left @ right.T``. A member whose vector is zero has no candidates."""

    left: Floats
    right: Floats

    def candidates(self, k: int, allowed: Mask, seen: Matrix) -> tuple[Rows, Floats]:
        rows, scores = np.full((len(self.left), k), -1), np.full((len(self.left), k), NOTHING)
        known = np.flatnonzero(self.left.any(axis=1))
        offered, unwanted = self.left[known] @ self.right.T, seen.take(known)
        offered += np.where(allowed, np.float32(0), NOTHING)
        offered[unwanted.entry_rows, unwanted.columns] = NOTHING
        rows[known], scores[known] = top_k(offered, k)
        return rows, scores

    def score(self, ads: Rows) -> Floats:
        return dots_at(frozen(self.left), frozen(self.right), ads)


@dataclass(frozen=True)
class FixedScores:
    """The same for every member, as popularity is."""

    offsets: Offsets

    def candidates(self, k: int, allowed: Mask, seen: Matrix) -> tuple[Rows, Floats]:
        nothing = Matrix.empty(len(seen), len(allowed))
        return best_columns(nothing.weighted, nothing, self.offsets, allowed, seen.weighted, k)

    def score(self, ads: Rows) -> Floats:
        return np.where(ads >= 0, self.offsets.values[ads], np.float32(0))


def best_columns(
    left: Csr, right: Matrix, offsets: Offsets, allowed: Mask, excluded: Csr, k: int
) -> tuple[Rows, Floats]:
    """The top `k` of each row of ``left @ right + offsets``."""
    scales, space = np.ones(len(left.starts) - 1, np.float32), scratch.zeros(len(allowed))
    return product_top_k(left, scales, right.csr, offsets, frozen(allowed), excluded, k, space)


_no_offsets = lru_cache(maxsize=4)(Offsets.none)
