"""The one neighbour search. Its variants only reweight, and ties go to the lower row."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from wantads.filtering.matrix import Matrix
from wantads.filtering.scores import best_columns
from wantads.foundation.arrays import Floats, Mask, Rows
from wantads.foundation.parallel import map_blocks, thread_count
from wantads.kernels.sparse import Offsets

_LARGEST_BLOCK = 2048
Result = TypeVar("Result")


def search(
    queries: Matrix,
    selves: Rows,
    vectors: Matrix,
    offsets: Offsets,
    allowed: Mask,
    k: int,
    each: Callable[[Rows, Floats], Result],
) -> list[Result]:
    """For each query, the `k` vectors with the highest dot product plus offset, but not itself.

    `each` is given every block's rows and scores, on the thread that found them.
    """
    by_column = vectors.transposed
    own = Matrix.of_lists(selves[:, None], np.ones((len(selves), 1)), len(vectors))

    def block(part: slice) -> Result:
        left, excluded = (
            m.weighted._replace(starts=m.starts[part.start : part.stop + 1]) for m in (queries, own)
        )
        return each(*best_columns(left, by_column, offsets, allowed, excluded, k))

    size = min(len(queries) // (4 * thread_count()) + 32, _LARGEST_BLOCK)
    return map_blocks(block, len(queries), size, "Finding neighbours") or [block(slice(0, 0))]


def euclidean_neighbours(
    queries: Matrix, selves: Rows, vectors: Matrix, voters: Mask, k: int
) -> Rows:
    """|u - v|² = |u|² - 2 (u·v - |v|²/2), so the nearest v has the highest u·v - |v|²/2."""
    offsets = Offsets.of(-vectors.row_sums(power=2) / 2)
    rows = np.concatenate(
        search(queries, selves, vectors, offsets, voters, k, lambda found, _: found)
    )
    rows[queries.counts == 0] = -1  # with nothing to go by, everyone's neighbours are the idlest
    return rows


def cosine_neighbours(vectors: Matrix, rows: Rows, k: int, shrink: float = 0.0) -> Matrix:
    """Similarities to the `k` nearest. `shrink` distrusts vectors with few entries."""
    scale = 1 / np.sqrt(vectors.row_sums(power=2) + shrink + 1e-30)
    unit = vectors.scaled(rows=scale)
    as_matrix = partial(Matrix.of_lists, width=len(unit))
    return Matrix.stacked(
        search(unit.take(rows), rows, unit, Offsets.none(len(unit)), unit.counts > 0, k, as_matrix)
    )


def equal_votes(neighbours: Rows, members: int) -> Matrix:
    """Equation 2: times the click matrix, this is the mean click of each member's neighbours."""
    sizes = np.maximum((neighbours >= 0).sum(axis=1, keepdims=True), 1)
    return Matrix.of_lists(neighbours, np.broadcast_to(1 / sizes, neighbours.shape), members)
