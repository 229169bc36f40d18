import numpy as np

from wantads.evaluation.clicks import member_learners
from wantads.recommending.scorers.score_kinds import DenseScores
from wantads.recommending.sparse_matrix import SparseMatrix


def test_a_sample_of_unclicked_ads_stands_for_them_all(monkeypatch):
    rng = np.random.default_rng(0)
    taste = rng.normal(size=(6000, 1)).astype(np.float32)
    clicks = SparseMatrix.of(
        (rng.random((2, 6000)) < 1 / (1 + np.exp(4 - taste.T))) * (np.arange(6000) < 5000)
    )
    given = (
        {"x": DenseScores(np.ones((2, 1), np.float32), taste)},
        clicks,
        *np.split(np.arange(6000), [5000]),
    )
    sampled = member_learners.MemberCases.of(*given).logits("lr", ["x"])
    monkeypatch.setattr(member_learners, "MOST_UNCLICKED", 5000)
    assert np.abs(sampled - member_learners.MemberCases.of(*given).logits("lr", ["x"])).mean() < 0.1
