"""Precision and recall, and intervals by the bootstrap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wantads.foundation.arrays import Array

RESAMPLES = 2000


class Estimate(NamedTuple):
    """A mean with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


def precision_recall_f(
    truth: Sequence[bool] | Array, found: Sequence[bool] | Array
) -> tuple[float, float, float]:
    both, true, chosen = (int(np.sum(x)) for x in (np.logical_and(truth, found), truth, found))
    return both / max(chosen, 1), both / max(true, 1), 2 * both / max(true + chosen, 1)


def bootstrap_mean(values: Array) -> Estimate | None:
    """The percentile bootstrap over the values that are not NaN; None if there are none."""
    values = values[~np.isnan(values)]
    if not len(values):
        return None
    # Resampling counts of the distinct values costs the same for a million pages as for ten.
    distinct, counts = np.unique(values.round(4), return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(values), counts / len(values), RESAMPLES)
    low, high = np.quantile(draws @ distinct / len(values), [0.025, 0.975])
    return Estimate(float(values.mean()), float(low), float(high))
