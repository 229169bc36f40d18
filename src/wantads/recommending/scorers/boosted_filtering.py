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
from wantads.recommending.scorers.score_kinds import at_places
from wantads.recommending.sparse_matrix import SparseMatrix

LARGEST_DENSE = 50_000_000  # members x ads, 200 MB
LARGEST_COMPARISON = 2e11  # members x members x ads
FILLS_KEPT = 50
_BLOCK = 128
_MARGIN = 8  # further candidates, in case rounding misplaced a near tie
FillScores = Callable[[Rows], Any]


def boosted_neighbours(
    clicks: SparseMatrix, fill: FillScores, rows: Rows, voters: Mask, k: int
) -> Rows:
    """Return the `k` nearest `voters` of each member in `rows`, padded with -1.

    `fill` gives the scores of a block of members, which fill the gaps in their `clicks`.
    """
    cells = len(clicks) * clicks.width
    is_large = search_bounds.is_large(len(clicks))
    if cells <= LARGEST_DENSE and cells * len(clicks) <= LARGEST_COMPARISON and not is_large:
        return _exact_neighbours(_fill_all(clicks, fill), rows, voters, k)
    filled = _fill_strongest(clicks, fill, search_bounds.FILLS if is_large else FILLS_KEPT)
    # Without the weak fills, members with few clicks would be near to everyone.
    return euclidean_neighbours(filled.take(rows), rows, filled, voters, k, aligned=True)


def _fill_all(clicks: SparseMatrix, fill: FillScores) -> Floats:
    filled = np.empty((len(clicks), clicks.width), np.float32)

    def block(part: slice) -> None:
        filled[part] = fill(np.arange(part.start, part.stop)).whole()

    map_blocks(block, len(clicks), _BLOCK)
    filled[clicks.entry_rows, clicks.columns] = 1
    return filled


def _fill_strongest(clicks: SparseMatrix, fill: FillScores, count: int) -> SparseMatrix:
    every_ad = np.ones(clicks.width, bool)

    def block(part: slice) -> SparseMatrix:
        rows = np.arange(part.start, part.stop)
        clicked = clicks.take(rows)
        ads, scores = fill(rows).candidates(count, every_ad, clicked)
        fills = SparseMatrix.of_lists(ads, scores, clicks.width)
        return SparseMatrix.of(clicked.scipy + fills.scipy)

    blocks = map_blocks(block, len(clicks), 4 * _BLOCK, "Filling click vectors", remote=True)
    return SparseMatrix.stacked(blocks)


def _exact_neighbours(filled: Floats, rows: Rows, voters: Mask, k: int) -> Rows:
    offsets = np.where(voters, -np.einsum("ij,ij->i", filled, filled) / 2, NOTHING)

    def block(part: slice) -> Rows:
        members = rows[part]
        closeness = filled[members] @ filled.T + offsets
        closeness[np.arange(len(members)), members] = NOTHING
        closeness[~filled[members].any(axis=1)] = NOTHING
        nearest, _ = top_k(closeness, k + _MARGIN)
        # Rounded, so that distances which are equal in theory tie although H is float32.
        distances = squared_distances_at(filled, members, nearest).round(5)
        return at_places(nearest, np.lexsort((nearest, distances))[:, :k])

    return np.concatenate([np.empty((0, k), np.int64), *map_blocks(block, len(rows), _BLOCK)])
