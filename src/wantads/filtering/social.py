"""Social filtering (click paper, equation 3): the neighbours are the members one visits most."""

import numpy as np

from wantads.filtering.matrix import Matrix
from wantads.foundation.arrays import Rows

_VISITOR_WEIGHT = 0.3
_CIRCLE = 200


def most_visited(visits: Matrix, k: int) -> Rows:
    """Up to `k` members a row, padded with -1. The lower row wins a tie."""
    owners = visits.entry_rows
    order = np.lexsort((visits.columns, -visits.values, owners))
    places = np.arange(len(order)) - visits.starts[owners]
    found = np.full((len(visits), min(k, visits.counts.max(initial=0))), -1)
    found[owners[places < k], places[places < k]] = visits.columns[order][places < k]
    return found


def circles(visits: Matrix, rows: Rows) -> Matrix:
    """For the default method: whom one visits, and for less one's visitors, by how often."""
    ties = visits.with_values(np.log1p(visits.values)).scipy
    both = Matrix.of(ties + _VISITOR_WEIGHT * ties.T).take(rows)
    closest = most_visited(both, _CIRCLE)
    return Matrix.of(
        both.scipy * Matrix.of_lists(closest, np.ones(closest.shape), both.width).scipy
    )
