"""Every score of a member for an ad is one of four kinds of product, with one interface."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Protocol, Self

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows, read_only
from wantads.core.kernels import scratch_space, sparse_product
from wantads.core.kernels.dense_search import dots_at
from wantads.core.kernels.sparse_product import Csr, Offsets, product_top_k
from wantads.core.kernels.top_k import NOTHING, top_k
from wantads.recommending.sparse_matrix import SparseMatrix

_no_offsets = lru_cache(maxsize=4)(Offsets.none)


class Scores(Protocol):
    """A member x ad matrix of scores, of which only the cells that are asked for are computed."""

    def candidates(self, k: int, allowed: Mask, seen: SparseMatrix) -> tuple[Rows, Floats]:
        """Return each member's `k` best ads, padded with -1, and their scores.

        Only `allowed` ads that are not in the member's row of `seen` can be among them.
        """

    def score(self, ads: Rows) -> Floats:
        """Return each member's score for their own list of `ads`, and 0 for a -1."""


@dataclass(frozen=True)
class SparseScores:
    """The scores ``left @ right``. Only an ad with a positive score is a candidate."""

    left: SparseMatrix
    right: SparseMatrix

    def candidates(self, k: int, allowed: Mask, seen: SparseMatrix) -> tuple[Rows, Floats]:
        """Return each member's `k` best `allowed` ads outside `seen`, and their scores."""
        offsets = _no_offsets(self.right.width)
        return best_columns(self.left.weighted, self.right, offsets, allowed, seen.weighted, k)

    def score(self, ads: Rows) -> Floats:
        """Return each member's score for their own list of `ads`."""
        space = scratch_space.zeros(self.right.width)
        return sparse_product.sums_at(self.left.weighted, self.right.csr, ads, space)

    def whole(self) -> Floats:
        """Return every score, as a dense matrix."""
        return sparse_product.whole_product(self.left.weighted, self.right.csr, self.right.width)

    def take(self, members: Rows) -> Self:
        """Return the scores of some `members`."""
        return replace(self, left=self.left.take(members))


@dataclass(frozen=True)
class BoundedScores:
    """The scores ``left @ ads.T``, with candidates from a `rough` product that costs far less."""

    left: SparseMatrix
    ads: SparseMatrix
    rough: SparseScores

    def candidates(self, k: int, allowed: Mask, seen: SparseMatrix) -> tuple[Rows, Floats]:
        """Return each member's `k` best `allowed` ads outside `seen`, from 2k rough ones."""
        rows = np.sort(self.rough.candidates(2 * k, allowed, seen)[0])
        return best_of(rows, self.score(rows), k)

    def score(self, ads: Rows) -> Floats:
        """Return each member's exact score for their own list of `ads`."""
        space = scratch_space.zeros(self.ads.width)
        return sparse_product.dots_with(self.left.weighted, self.ads.weighted, ads, space)


@dataclass(frozen=True)
class DenseScores:
    """The scores ``left @ right.T``. A member whose vector is zero has no candidates.

    Attributes:
        among: If given, the only ads that can be candidates, in ascending order.
    """

    left: Floats
    right: Floats
    among: Rows | None = None

    def candidates(self, k: int, allowed: Mask, seen: SparseMatrix) -> tuple[Rows, Floats]:
        """Return each member's `k` best `allowed` ads outside `seen`, and their scores."""
        rows, scores = np.full((len(self.left), k), -1), np.full((len(self.left), k), NOTHING)
        members = np.flatnonzero(self.left.any(axis=1))
        if not len(members):
            return rows, scores
        vectors, seen = self.right, seen.take(members)
        if self.among is not None:
            vectors, allowed = vectors[self.among], allowed[self.among]
            seen = SparseMatrix.of(seen.scipy[:, self.among])
        products = self.left[members] @ vectors.T
        if not allowed.all():
            products += np.where(allowed, np.float32(0), NOTHING)
        products[seen.entry_rows, seen.columns] = NOTHING
        rows[members], scores[members] = top_k(products, k)
        return rows if self.among is None else np.where(rows >= 0, self.among[rows], -1), scores

    def score(self, ads: Rows) -> Floats:
        """Return each member's score for their own list of `ads`."""
        return dots_at(read_only(self.left), read_only(self.right), ads)

    def take(self, members: Rows) -> Self:
        """Return the scores of some `members`."""
        return replace(self, left=self.left[members])


@dataclass(frozen=True)
class FixedScores:
    """Scores that are the same for every member, as popularity is."""

    offsets: Offsets

    def candidates(self, k: int, allowed: Mask, seen: SparseMatrix) -> tuple[Rows, Floats]:
        """Return each member's `k` best `allowed` ads outside `seen`, and their scores."""
        empty = SparseMatrix.empty(len(seen), len(allowed))
        return best_columns(empty.weighted, empty, self.offsets, allowed, seen.weighted, k)

    def score(self, ads: Rows) -> Floats:
        """Return the scores of each member's own list of `ads`."""
        return np.where(ads >= 0, self.offsets.values[ads], np.float32(0))


def at_places(lists: Array, places: Rows) -> Array:
    """Return the items of each row of `lists` at that row's `places`."""
    return np.take_along_axis(lists, places, axis=1)


def rows_at(lists: Rows, places: Rows) -> Rows:
    """Return the items of each row of `lists` at that row's `places`, and -1 for place -1."""
    return np.where(places >= 0, at_places(lists, places), -1)


def best_of(rows: Rows, scores: Floats, k: int) -> tuple[Rows, Floats]:
    """Return the `k` of each list of `rows` with the highest `scores`. The earlier wins a tie."""
    places, best = top_k(np.where(rows >= 0, scores, NOTHING), k)
    return rows_at(rows, places), best


def best_columns(
    left: Csr, right: SparseMatrix, offsets: Offsets, allowed: Mask, excluded: Csr, k: int
) -> tuple[Rows, Floats]:
    """Return the top `k` columns of each row of ``left @ right + offsets``, and their values.

    Only `allowed` columns that are not in the row of `excluded` can be among them.
    """
    scales = np.ones(len(left.starts) - 1, np.float32)
    space = scratch_space.zeros(len(allowed))
    return product_top_k(left, scales, right.csr, offsets, read_only(allowed), excluded, k, space)


def block_size(ads: int) -> int:
    """Return how many members to score at once, so that scores for all `ads` fit in 16 MB."""
    return min(max(4_000_000 // max(ads, 1), 1), 256)
