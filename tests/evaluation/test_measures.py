import numpy as np
import pytest

from wantads.evaluation.measures import bootstrap_mean, precision_recall_f


def test_measures():
    assert precision_recall_f(
        [True, True, False, True], [True, False, True, False]
    ) == pytest.approx((1 / 2, 1 / 3, 0.4))
    value, low, high = bootstrap_mean(np.array([1.0] * 120 + [0.0] * 280 + [np.nan]))
    margin = 1.96 * np.sqrt(0.3 * 0.7 / 400)
    assert (value, low, high) == pytest.approx((0.3, 0.3 - margin, 0.3 + margin), abs=0.006)
