"""Equation 5: a click is predicted where a score is above the member's own threshold."""

import numpy as np

from wantads.core.arrays import Array
from wantads.recommending.scorers.score_kinds import Scores
from wantads.recommending.sparse_matrix import SparseMatrix

_DEVIATIONS = {"mean": 0, "mean+sd": 1, "mean-sd": -1, "mean+2sd": 2}


def thresholds(scores: Scores, clicks: SparseMatrix, rule: str) -> Array:
    """From the scores of the ads that each member clicked; 0 for a member with no clicks."""
    ads = clicks.padded()
    found, sizes = scores.score(ads).astype(np.float64), np.maximum(clicks.counts, 1)
    if rule == "max":
        return np.asarray(found.max(axis=1, initial=0))
    mean = found.sum(axis=1) / sizes
    deviation = np.sqrt((((found - mean[:, None]) * (ads >= 0)) ** 2).sum(axis=1) / sizes)
    return np.asarray(mean + _DEVIATIONS[rule] * deviation)


def predicts_click(scores: Array, limits: Array) -> Array:
    """Strictly above. The margin keeps rounding from breaking a tie, which votes often have."""
    return np.asarray(scores > limits[:, None] + 1e-6)
