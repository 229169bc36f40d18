"""The one neighbour search, by distance or by cosine. Ties go to the lower row."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from wantads.core.arrays import Floats, Mask, Rows
from wantads.core.kernels import scratch_space
from wantads.core.kernels.sparse_product import Offsets, dots_with
from wantads.core.parallel import map_blocks, thread_count
from wantads.recommending.scorers import search_bounds
from wantads.recommending.scorers.score_kinds import best_columns, best_of
from wantads.recommending.sparse_matrix import SparseMatrix

_LARGEST_BLOCK = 2048
_MARGIN = 40  # candidates beyond k, in a bounded search
Result = TypeVar("Result")


def _search(
    queries: SparseMatrix,
    own_rows: Rows,
    vectors: SparseMatrix,
    offsets: Offsets,
    allowed: Mask,
    k: int,
    convert: Callable[[Rows, Floats], Result],
    shortlist: tuple[SparseMatrix, Offsets] | None,
) -> list[Result]:
    """Find each query's `k` other vectors with the highest dot product plus offset.

    `convert` is given every block's rows and scores, on the thread that found them. A `shortlist`
    is other vectors, by column, and their offsets: only the best by those are scored in full.
    """
    by_column, rough_offsets = shortlist or (vectors.transposed, offsets)
    selves = SparseMatrix.ones_at(own_rows[:, None], len(vectors))
    whole = vectors.weighted if shortlist else None

    def block(part: slice) -> Result:
        starts = slice(part.start, part.stop + 1)
        left = queries.weighted._replace(starts=queries.starts[starts])
        excluded = selves.weighted._replace(starts=selves.starts[starts])
        if whole is None:
            return convert(*best_columns(left, by_column, offsets, allowed, excluded, k))
        rows, _ = best_columns(left, by_column, rough_offsets, allowed, excluded, k + _MARGIN)
        rows.sort()
        dots = dots_with(left, whole, rows, scratch_space.zeros(len(by_column)))
        return convert(*best_of(rows, dots + offsets.values[rows], k))

    size = min(len(queries) // (4 * thread_count()) + 32, _LARGEST_BLOCK)
    blocks = map_blocks(block, len(queries), size, "Finding neighbours", remote=True)
    return blocks or [block(slice(0, 0))]


def _sample_by_column(vectors: SparseMatrix) -> SparseMatrix:
    """Give a vector one priority in all columns, so that two that share many still meet in many."""
    priorities = np.random.default_rng(0).random(len(vectors), np.float32)
    by_column = SparseMatrix.of(vectors.scipy.T)
    return by_column.strongest(search_bounds.MEMBERS_AN_AD, priorities[by_column.columns])


def euclidean_neighbours(
    queries: SparseMatrix,
    own_rows: Rows,
    vectors: SparseMatrix,
    voters: Mask,
    k: int,
    aligned: bool = False,
) -> Rows:
    """Return the rows of the `k` nearest `vectors` to each of the `queries`, padded with -1.

    |u - v|² = |u|² - 2 (u·v - |v|²/2), so the nearest v has the highest u·v - |v|²/2.

    Args:
        own_rows: Each query's own row in `vectors`, which is never its neighbour, or -1.
        voters: The vectors that may be neighbours.
        aligned: Whether to choose the nearest only among those with the highest cosines.
    """
    offsets = Offsets.of(-vectors.squared_lengths() / 2)
    large = search_bounds.is_large(len(vectors))
    shortlist = None
    if aligned:
        unit = vectors.unit_rows()
        shortlist = _sample_by_column(unit) if large else unit.transposed, Offsets.none(len(unit))
    elif large:
        shortlist = _sample_by_column(vectors), offsets
    parts = _search(queries, own_rows, vectors, offsets, voters, k, lambda rows, _: rows, shortlist)
    neighbours = np.concatenate(parts)
    neighbours[queries.counts == 0] = -1  # an empty query is only near to the least active members
    return neighbours


def cosine_neighbours(
    vectors: SparseMatrix, rows: Rows, k: int, shrink: float = 0.0, bounded: bool = False
) -> SparseMatrix:
    """Return the cosines of each of `rows` with its `k` most similar `vectors`.

    `shrink` lowers the cosines of vectors with few entries. If `bounded`, only a sample of each
    column is searched, which is faster and not exact.
    """
    unit = vectors.scale_rows(1 / np.sqrt(vectors.squared_lengths() + shrink + 1e-30))
    as_matrix = partial(SparseMatrix.of_lists, width=len(unit))
    offsets = Offsets.none(len(unit))
    shortlist = (_sample_by_column(unit), offsets) if bounded else None
    parts = _search(unit.take(rows), rows, unit, offsets, unit.counts > 0, k, as_matrix, shortlist)
    return SparseMatrix.stacked(parts)


def equal_votes(neighbours: SparseMatrix) -> SparseMatrix:
    """Weigh each member's `neighbours` equally. Times the click matrix, this is equation 2."""
    shares = 1 / np.maximum(neighbours.counts, 1)
    return neighbours.with_values(np.repeat(shares, neighbours.counts))
