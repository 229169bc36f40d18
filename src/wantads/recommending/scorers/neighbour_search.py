"""The one neighbour search. Its variants only reweight, and ties go to the lower row."""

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
_SPARE = 40  # candidates beyond k, in a bounded search
Result = TypeVar("Result")


def search(
    queries: SparseMatrix,
    selves: Rows,
    vectors: SparseMatrix,
    offsets: Offsets,
    allowed: Mask,
    k: int,
    each: Callable[[Rows, Floats], Result],
    shortlist: tuple[SparseMatrix, Offsets] | None = None,
) -> list[Result]:
    """For each query, the `k` vectors with the highest dot product plus offset, but not itself.

    `each` is given every block's rows and scores, on the thread that found them. A `shortlist`
    is other vectors, by column, and offsets: only the best by those are scored in full.
    """
    by_column, rough = shortlist or (vectors.transposed, offsets)
    own = SparseMatrix.of_lists(selves[:, None], np.ones((len(selves), 1)), len(vectors))
    whole = vectors.weighted if shortlist else None

    def block(part: slice) -> Result:
        left, excluded = (
            m.weighted._replace(starts=m.starts[part.start : part.stop + 1]) for m in (queries, own)
        )
        if whole is None:
            return each(*best_columns(left, by_column, offsets, allowed, excluded, k))
        rows = np.sort(best_columns(left, by_column, rough, allowed, excluded, k + _SPARE)[0])
        exact = (
            dots_with(left, whole, rows, scratch_space.zeros(len(by_column))) + offsets.values[rows]
        )
        return each(*best_of(rows, exact, k))

    size = min(len(queries) // (4 * thread_count()) + 32, _LARGEST_BLOCK)
    found = map_blocks(block, len(queries), size, "Finding neighbours", remote=True)
    return found or [block(slice(0, 0))]


def _sampled(vectors: SparseMatrix) -> SparseMatrix:
    """A vector has one priority in all columns, so that two who share many still meet in many."""
    priorities = np.random.default_rng(0).random(len(vectors), np.float32)
    by_column = SparseMatrix.of(vectors.scipy.T)
    return by_column.strongest(search_bounds.MEMBERS_AN_AD, priorities[by_column.columns])


def euclidean_neighbours(
    queries: SparseMatrix,
    selves: Rows,
    vectors: SparseMatrix,
    voters: Mask,
    k: int,
    aligned: bool = False,
) -> Rows:
    """|u - v|² = |u|² - 2 (u·v - |v|²/2), so the nearest v has the highest u·v - |v|²/2.

    If `aligned`, the nearest are chosen among those with the highest cosines.
    """
    offsets = Offsets.of(-vectors.row_sums(power=2) / 2)
    large = search_bounds.is_large(len(vectors))
    shortlist = None
    if aligned:
        unit = vectors.unit_rows()
        shortlist = (_sampled(unit) if large else unit.transposed, Offsets.none(len(unit)))
    elif large:
        shortlist = (_sampled(vectors), offsets)
    rows = np.concatenate(
        search(queries, selves, vectors, offsets, voters, k, lambda found, _: found, shortlist)
    )
    rows[queries.counts == 0] = -1  # with nothing to go by, everyone's neighbours are the idlest
    return rows


def cosine_neighbours(
    vectors: SparseMatrix, rows: Rows, k: int, shrink: float = 0.0, bounded: bool = False
) -> SparseMatrix:
    """Similarities to the `k` nearest. `shrink` distrusts vectors with few entries."""
    scale = 1 / np.sqrt(vectors.row_sums(power=2) + shrink + 1e-30)
    unit = vectors.scaled(rows=scale)
    as_matrix = partial(SparseMatrix.of_lists, width=len(unit))
    none, filled = Offsets.none(len(unit)), unit.counts > 0
    shortlist = (_sampled(unit), none) if bounded else None
    return SparseMatrix.stacked(
        search(unit.take(rows), rows, unit, none, filled, k, as_matrix, shortlist)
    )


def listed(neighbours: Rows, members: int) -> SparseMatrix:
    return SparseMatrix.of_lists(neighbours, np.ones(neighbours.shape, np.float32), members)


def equal_votes(neighbours: SparseMatrix) -> SparseMatrix:
    """Equation 2: times the click matrix, this is the mean click of each member's neighbours."""
    return neighbours.with_values(
        np.repeat(1 / np.maximum(neighbours.counts, 1), neighbours.counts)
    )
