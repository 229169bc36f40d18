"""CBCF and SFCF (click paper, equation 4): neighbours by click vectors with their gaps filled.

    H[u, a] = 1 if u clicked a, else u's CBF or SF score for a

H is dense. It is kept whole within the limits below, and past them a member keeps only their
strongest fills.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from wantads.core.arrays import Floats, Mask, Rows
from wantads.core.kernels.dense_search import squared_distances_at
from wantads.core.kernels.top_k import NOTHING, top_k
from wantads.core.parallel import map_blocks
from wantads.recommending.scorers import search_bounds
from wantads.recommending.scorers.neighbour_search import euclidean_neighbours
from wantads.recommending.sparse_matrix import SparseMatrix

LARGEST_DENSE = 50_000_000  # members x ads, 200 MB
LARGEST_COMPARISON = 2e11  # members x members x ads
FILLS_KEPT = 50
_BLOCK = 128
_MARGIN = 8  # further candidates, in case rounding misplaced a near tie
Fill = Callable[[Rows], Any]  # the scores of some members


def boosted_neighbours(clicks: SparseMatrix, fill: Fill, rows: Rows, voters: Mask, k: int) -> Rows:
    cells = len(clicks) * clicks.width
    fits = cells <= LARGEST_DENSE and cells * len(clicks) <= LARGEST_COMPARISON
    if fits and not search_bounds.is_large(len(clicks)):
        return _exact_neighbours(_filled(clicks, fill), rows, voters, k)
    filled = _filled_with_strongest(clicks, fill)
    # Without the weak fills, members with few clicks would be near to everyone.
    return euclidean_neighbours(filled.take(rows), rows, filled, voters, k, aligned=True)


def _filled(clicks: SparseMatrix, fill: Fill) -> Floats:
    filled = np.empty((len(clicks), clicks.width), np.float32)

    def block(part: slice) -> None:
        filled[part] = fill(np.arange(part.start, part.stop)).whole()

    map_blocks(block, len(clicks), _BLOCK)
    filled[clicks.entry_rows, clicks.columns] = 1
    return filled


def _filled_with_strongest(clicks: SparseMatrix, fill: Fill) -> SparseMatrix:
    everything = np.ones(clicks.width, bool)
    kept = search_bounds.FILLS if search_bounds.is_large(len(clicks)) else FILLS_KEPT

    def block(part: slice) -> SparseMatrix:
        rows = np.arange(part.start, part.stop)
        own = clicks.take(rows)
        ads, scores = fill(rows).candidates(kept, everything, own)
        fills = SparseMatrix.of_lists(ads, scores, clicks.width)
        return SparseMatrix.of(own.scipy + fills.scipy)

    return SparseMatrix.stacked(
        map_blocks(block, len(clicks), 4 * _BLOCK, "Filling click vectors", remote=True)
    )


def _exact_neighbours(filled: Floats, rows: Rows, voters: Mask, k: int) -> Rows:
    offsets = np.where(voters, -np.einsum("ij,ij->i", filled, filled) / 2, NOTHING)

    def block(part: slice) -> Rows:
        own = rows[part]
        closeness = filled[own] @ filled.T + offsets
        closeness[np.arange(len(own)), own] = NOTHING
        closeness[~filled[own].any(axis=1)] = NOTHING
        found, _ = top_k(closeness, k + _MARGIN)
        # Rounded, so that distances which are equal on paper tie although H is float32.
        distances = squared_distances_at(filled, own, found).round(5)
        return np.take_along_axis(found, np.lexsort((found, distances))[:, :k], axis=1)

    return np.concatenate([np.empty((0, k), np.int64), *map_blocks(block, len(rows), _BLOCK)])
