import numpy as np
import pytest

from wantads.recommending.scorers import search_bounds
from wantads.recommending.scorers.content_filtering import TfIdf
from wantads.recommending.scorers.neighbour_search import (
    cosine_neighbours,
    euclidean_neighbours,
)
from wantads.recommending.sparse_matrix import SparseMatrix


def test_aligned_neighbours_are_the_nearest_of_those_with_a_high_cosine():
    rng, rows, everyone = np.random.default_rng(0), np.arange(300), np.ones(300, bool)
    vectors = (rng.random((300, 40)) ** 4 * rng.random((300, 1)) ** 3).astype(np.float32)
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    closest = np.argsort(2 * np.eye(300) - unit @ unit.T)[:, :45]
    distances = np.linalg.norm(vectors[:, None] - vectors[closest], axis=2)
    expected = np.take_along_axis(closest, np.argsort(distances)[:, :5], axis=1)
    search = SparseMatrix.of(vectors), rows, SparseMatrix.of(vectors), everyone, 5
    assert (euclidean_neighbours(*search, aligned=True) == expected).mean() > 0.99
    assert (euclidean_neighbours(*search) == expected).mean() < 0.9


def test_a_bounded_search_is_exact_while_nothing_is_cut_and_close_when_much_is(monkeypatch):
    rng = np.random.default_rng(0)
    own = np.arange(400)[:, None] % 4 == np.arange(60) % 4
    clicks, rows = SparseMatrix.of(rng.random(own.shape) < np.where(own, 0.5, 0.03)), np.arange(400)
    tf_idf = TfIdf.fit([f"kind{n % 4} item{n} sort{n % 7}" for n in range(60)], "words")
    nothing, everything = SparseMatrix.empty(400, len(tf_idf.terms)), np.ones(60, bool)
    exact = cosine_neighbours(clicks, rows, 5).values
    best = tf_idf.cbf(clicks, nothing).candidates(5, everything, clicks)[1]
    assert cosine_neighbours(clicks, rows, 5, bounded=True).values == pytest.approx(exact, abs=1e-5)
    for name, value in {"LARGE_LOG": 0, "MEMBERS_AN_AD": 25, "ADS_A_TERM": 10}.items():
        monkeypatch.setattr(search_bounds, name, value)
    assert 0.85 < cosine_neighbours(clicks, rows, 5, bounded=True).values.sum() / exact.sum() < 1
    cut = TfIdf.fit([f"kind{n % 4} item{n} sort{n % 7}" for n in range(60)], "words", members=400)
    assert (
        0.9 < cut.cbf(clicks, nothing).candidates(5, everything, clicks)[1].sum() / best.sum() <= 1
    )
