import numpy as np

from tests.recommending.random_logs import five_filters, random_log
from wantads.recommending.scorers import boosted_filtering


def test_the_bounded_fill_agrees_with_the_dense_one_while_it_keeps_every_fill(monkeypatch):
    log, _, _ = random_log(1, 60, 40)
    dense = five_filters(log, 5)["cbcf"].whole()
    monkeypatch.setattr(boosted_filtering, "LARGEST_DENSE", 0)
    assert np.isclose(five_filters(log, 5)["cbcf"].whole(), dense).all(axis=1).mean() > 0.9
