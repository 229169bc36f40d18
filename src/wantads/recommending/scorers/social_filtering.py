"""Social filtering (click paper, equation 3): the neighbours are the members one visits most."""

import numpy as np

from wantads.core.arrays import Rows
from wantads.recommending.sparse_matrix import SparseMatrix

_VISITOR_WEIGHT = 0.3
_CIRCLE = 200


def most_visited(visits: SparseMatrix, k: int) -> SparseMatrix:
    """Up to `k` members a row, the most visited first. The lower row wins a tie."""
    return visits.strongest(k)


def circles(visits: SparseMatrix, rows: Rows) -> SparseMatrix:
    """For the default method: whom one visits, and for less one's visitors, by how often."""
    ties = visits.with_values(np.log1p(visits.values)).scipy
    return most_visited(SparseMatrix.of(ties + _VISITOR_WEIGHT * ties.T).take(rows), _CIRCLE)
