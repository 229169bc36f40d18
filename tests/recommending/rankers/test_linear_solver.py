import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from wantads.recommending.rankers.linear_solver import fit_linears


@pytest.mark.parametrize("learner", ["lr", "svm"])
def test_the_batched_learners_are_scikit_learns(learner):
    rng = np.random.default_rng(0)
    scores = rng.gamma(0.5, size=(6, 3, 200)).astype(np.float32)
    clicked = (
        scores[:, 0] + np.arange(6)[:, None] * rng.normal(size=(6, 200)) > 2
    )  # the first is separable
    fitted = fit_linears(learner, scores, clicked, np.ones(clicked.shape))
    for own, labels, weights, bias in zip(
        scores, clicked, fitted.weights, fitted.bias, strict=True
    ):
        model = (LogisticRegression if learner == "lr" else LinearSVC)(tol=1e-8, max_iter=5000)
        scaled = stats.zscore(own.T.astype(float))
        assert own.T @ weights + bias == pytest.approx(
            model.fit(scaled, labels).decision_function(scaled), abs=0.02
        )
