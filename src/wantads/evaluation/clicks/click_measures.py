"""Section 4.1's measures, for each member. One that is undefined for a member is NaN."""

import numpy as np

from wantads.core.arrays import Array, Mask
from wantads.core.kernels.auc_pairs import pairs_won

MEASURES = ("mae", "auc", "precision", "recall", "f1")


def measured(truth: Mask, scores: Array, predicted: Mask) -> Array:
    """Measure x member."""
    clicks, chosen, both = (each.sum(axis=1) for each in (truth, predicted, truth & predicted))
    with np.errstate(invalid="ignore"):
        return np.array(
            [
                (clicks + chosen - 2 * both) / truth.shape[1],
                auc(truth, scores),
                both / chosen,
                both / clicks,
                2 * both / (clicks + chosen),
            ]
        )


def auc(truth: Mask, scores: Array) -> Array:
    clicks = truth.sum(axis=1)
    pairs = clicks * (truth.shape[1] - clicks)
    won = pairs_won(np.array(scores, np.float32, order="C"), np.array(truth, order="C"))
    return np.where(pairs > 0, won / np.maximum(pairs, 1), np.nan)


def mean(values: Array) -> float | None:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else None
