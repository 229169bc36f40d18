import numpy as np
import pytest

from tests import formulas
from tests.recommending.random_logs import five_filters, random_log
from wantads.recommending.scorers.click_thresholds import predicts_click, thresholds


@pytest.mark.parametrize(
    ("rule", "formula"),
    [
        ("mean", np.mean),
        ("max", np.max),
        ("mean+sd", lambda x: x.mean() + x.std()),
        ("mean-sd", lambda x: x.mean() - x.std()),
        ("mean+2sd", lambda x: x.mean() + 2 * x.std()),
    ],
)
def test_thresholds(rule, formula):
    log, clicks, _ = random_log(3, 20, 9)
    scores, exact = five_filters(log, 5)["cf"], formulas.cf(clicks, 5)
    limits = np.array(
        [formula(s[c > 0]) if c.any() else 0 for s, c in zip(exact, clicks, strict=True)]
    )
    found = thresholds(scores, log.clicks, rule)
    np.testing.assert_allclose(found, limits, atol=1e-6)
    assert (predicts_click(scores.whole(), found) == (exact > limits[:, None] + 1e-9)).all()
