import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import metrics

from wantads.evaluation.clicks.click_measures import measure_members


@given(arrays(np.int8, (3, 12), elements=st.integers(0, 3)))
def test_the_measures_are_scikit_learns(drawn):
    truth, scores, predicted = drawn[0] > 1, drawn[1], drawn[2] > 1
    expected = [
        metrics.mean_absolute_error(1 * truth, 1 * predicted),
        metrics.roc_auc_score(truth, scores) if 0 < truth.sum() < 12 else np.nan,
        *metrics.precision_recall_fscore_support(
            truth, predicted, average="binary", zero_division=np.nan
        )[:3],
    ]
    measures = measure_members(truth[None], scores[None], predicted[None])
    assert np.concatenate(list(measures.values())) == pytest.approx(expected, nan_ok=True)
