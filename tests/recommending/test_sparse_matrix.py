import numpy as np

from wantads.recommending.sparse_matrix import SparseMatrix


def test_a_matrix_takes_rows_and_the_empty_row():
    dense = np.array([[0, 2, 0], [0, 0, 0], [1, 0, 3]], float)
    assert SparseMatrix.of(dense).take(np.array([2, -1, 0])).scipy.toarray().tolist() == [
        [1, 0, 3],
        [0, 0, 0],
        [0, 2, 0],
    ]
