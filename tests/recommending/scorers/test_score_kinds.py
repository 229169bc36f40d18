import numpy as np

from wantads.recommending.scorers.score_kinds import DenseScores
from wantads.recommending.sparse_matrix import SparseMatrix


def test_dense_candidates_can_be_kept_to_some_ads():
    rng, among = np.random.default_rng(0), np.array([1, 4, 5, 8])
    left, right = (rng.normal(size=(size, 3)).astype(np.float32) for size in (6, 10))
    seen, allowed = SparseMatrix.of(rng.random((6, 10)) < 0.3), np.arange(10) != 4
    found = DenseScores(left, right, among).candidates(3, allowed, seen)[0]
    expected = DenseScores(left, right).candidates(
        3, allowed & np.isin(np.arange(10), among), seen
    )[0]
    assert found.tolist() == expected.tolist()
