"""The one neighbour search. Its variants only reweight, and ties go to the lower row."""

import numpy as np

from wantads.filtering.matrix import Matrix
from wantads.filtering.scores import best_columns
from wantads.foundation.arrays import Array, Floats, Mask, Rows
from wantads.foundation.parallel import map_blocks
from wantads.kernels.sparse import Offsets

_BLOCK = 512


def search(
    queries: Matrix, selves: Rows, vectors: Matrix, offsets: Array, allowed: Mask, k: int
) -> tuple[Rows, Floats]:
    """For each query, the `k` vectors with the highest dot product plus offset, but not itself."""
    by_column, ranked = vectors.transposed, Offsets.of(offsets)

    def block(part: slice) -> tuple[Rows, Floats]:
        own = Matrix.of_lists(selves[part, None], np.ones((len(selves[part]), 1)), len(vectors))
        return best_columns(
            queries.take(np.arange(part.start, part.stop)), by_column, ranked, allowed, own, k
        )

    blocks = map_blocks(block, len(queries), _BLOCK, "Finding neighbours") or [block(slice(0, 0))]
    return np.concatenate([rows for rows, _ in blocks]), np.concatenate([s for _, s in blocks])


def euclidean_neighbours(
    queries: Matrix, selves: Rows, vectors: Matrix, voters: Mask, k: int
) -> Rows:
    """|u - v|² = |u|² - 2 (u·v - |v|²/2), so the nearest v has the highest u·v - |v|²/2."""
    rows, _ = search(queries, selves, vectors, -vectors.row_sums(power=2) / 2, voters, k)
    rows[queries.counts == 0] = -1  # with nothing to go by, everyone's neighbours are the idlest
    return rows


def cosine_neighbours(vectors: Matrix, rows: Rows, k: int, shrink: float = 0.0) -> Matrix:
    """Similarities to the `k` nearest. `shrink` distrusts vectors with few entries."""
    scale = 1 / np.sqrt(vectors.row_sums(power=2) + shrink + 1e-30)
    unit = vectors.scaled(rows=scale)
    found, scores = search(unit.take(rows), rows, unit, np.zeros(len(unit)), unit.counts > 0, k)
    return Matrix.of_lists(found, np.maximum(scores, 0), len(vectors))


def equal_votes(neighbours: Rows, members: int) -> Matrix:
    """Equation 2: times the click matrix, this is the mean click of each member's neighbours."""
    sizes = np.maximum((neighbours >= 0).sum(axis=1, keepdims=True), 1)
    return Matrix.of_lists(neighbours, np.broadcast_to(1 / sizes, neighbours.shape), members)
