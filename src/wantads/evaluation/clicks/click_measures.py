"""Section 4.1's measures, for each member. One that is undefined for a member is NaN."""

import numpy as np

from wantads.core.arrays import Array, Mask
from wantads.core.kernels.auc_pairs import pairs_won

MAIN_MEASURES = ("mae", "auc")
CLICK_MEASURES = ("precision", "recall", "f1")


def measure_members(truth: Mask, scores: Array, predicted: Mask) -> dict[str, Array]:
    """Return each member's measures by name. The three arguments are member x ad."""
    clicks, chosen = truth.sum(axis=1), predicted.sum(axis=1)
    both = (truth & predicted).sum(axis=1)
    with np.errstate(invalid="ignore"):
        return {
            "mae": (clicks + chosen - 2 * both) / truth.shape[1],
            "auc": auc(truth, scores),
            "precision": both / chosen,
            "recall": both / clicks,
            "f1": 2 * both / (clicks + chosen),
        }


def auc(truth: Mask, scores: Array) -> Array:
    """Return how often each member's `scores` put a clicked ad in `truth` above an unclicked."""
    clicks = truth.sum(axis=1)
    pairs = clicks * (truth.shape[1] - clicks)
    won = pairs_won(np.array(scores, np.float32, order="C"), np.array(truth, order="C"))
    return np.where(pairs > 0, won / np.maximum(pairs, 1), np.nan)


def defined_mean(values: Array) -> float | None:
    """Return the mean of the `values` that are not NaN, or None if there are none."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else None
