import numpy as np

from wantads.core.arrays import unit_rows
from wantads.matching.index.vector_index import VectorIndex


def test_dense_search_finds_the_true_neighbours_among_allowed_rows():
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(80, 384))
    vectors = unit_rows(centres[rng.integers(80, size=8000)] + rng.normal(size=(8000, 384)))
    queries, allowed = unit_rows(centres + rng.normal(size=(80, 384))), rng.random(8000) < 0.7
    rows, scores = VectorIndex.of(vectors).candidates(queries, 10, allowed)
    exact = np.where(allowed, queries @ vectors.T, -1)
    found = np.take_along_axis(exact, rows, axis=1)
    assert (found >= np.sort(exact)[:, -10, None]).mean() >= 0.97
    np.testing.assert_allclose(scores, found, atol=5e-3)
