"""Equation 5: a click is predicted where a score is above the member's own threshold."""

import numpy as np

from wantads.core.arrays import Array
from wantads.recommending.scorers.score_kinds import Scores
from wantads.recommending.sparse_matrix import SparseMatrix

_DEVIATIONS = {"mean": 0, "mean+sd": 1, "mean-sd": -1, "mean+2sd": 2}


def thresholds(scores: Scores, clicks: SparseMatrix, rule: str) -> Array:
    """Apply `rule` to the `scores` of each member's `clicks`. A member with none gets 0."""
    ads = clicks.padded()
    values = scores.score(ads).astype(np.float64)
    if rule == "max":
        return np.asarray(values.max(axis=1, initial=0))
    sizes = np.maximum(clicks.counts, 1)
    mean = values.sum(axis=1) / sizes
    deviation = np.sqrt((((values - mean[:, None]) * (ads >= 0)) ** 2).sum(axis=1) / sizes)
    return np.asarray(mean + _DEVIATIONS[rule] * deviation)


def predicts_click(scores: Array, limits: Array) -> Array:
    """Return which of each member's `scores` are strictly above their threshold in `limits`."""
    # Votes often tie with the threshold, and the margin keeps rounding from breaking the tie.
    return scores > limits[:, None] + 1e-6
