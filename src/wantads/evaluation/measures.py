"""Precision and recall, and intervals by the bootstrap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wantads.core.arrays import Array

ALPHA, RESAMPLES = 0.05, 2000


class Estimate(NamedTuple):
    """A mean with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        largest = max(abs(self.low), abs(self.high))
        places = 3 + (0 < largest < 0.05) + (0 < largest < 0.005) + (0 < largest < 0.0005)
        return "{:.{p}f} ({:.{p}f} to {:.{p}f})".format(*self, p=places)

    @property
    def verb(self) -> str:
        """For an estimate of one method's lead over another."""
        return "beats" if self.low > 0 else "loses to" if self.high < 0 else "can't be told from"


def figure_text(value: float, places: int = 3) -> str:
    """A small figure keeps its first digits."""
    if 0 < abs(value) < 0.01:
        return f"{value:.{places + 2}f}" if abs(value) >= 0.0001 else f"{value:.1e}"
    return f"{value:.{places}f}"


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
    places = 3 - int(np.floor(np.log10(max(np.abs(values).max(), 1e-9))))
    distinct, counts = np.unique(values.round(places), return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(values), counts / len(values), RESAMPLES)
    low, high = np.quantile(draws @ distinct / len(values), [0.025, 0.975])
    return Estimate(float(values.mean()), float(low), float(high))
