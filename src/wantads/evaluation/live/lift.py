"""Click rates and lifts, with intervals that allow for one visitor's many views.

It is visitors who are drawn at random, so a rate is a ratio of two sums over visitors, and its
variance comes from the delta method. A lift's interval is taken on the logarithm of the ratio.
"""

import math
from statistics import NormalDist

from wantads.evaluation.measures import ALPHA, Estimate
from wantads.store.experiment_queries import Arm

POWER = 0.8
WORTH_FINDING = 0.2  # the lift that an experiment should be large enough to find
# With fewer clicks or visitors than these, an interval would be too narrow.
FEWEST_CLICKS = 10
FEWEST_VISITORS = 30


def click_rate(arm: Arm) -> Estimate | float | None:
    """Return the click rate of `arm`: None without views, and with an interval given enough."""
    if not _is_measurable(arm):
        return arm.clicks / arm.views if arm.views else None
    rate, variance = _rate_and_variance(arm)
    margin = math.exp(_z_score(1) * math.sqrt(variance))
    return Estimate(rate, rate / margin, min(rate * margin, 1.0))


def estimate_lift(arm: Arm, other: Arm, comparisons: int = 1) -> Estimate | None:
    """Return the lift in click rate of `arm` over `other`, or None if it is too early to tell.

    The interval widens with `comparisons`, which share the 5% chance of a false finding.
    """
    if min(arm.visitors, other.visitors) < FEWEST_VISITORS:
        return None
    if not _is_measurable(arm) and not _is_measurable(other):
        return None
    rate, variance = _rate_and_variance(arm)
    other_rate, other_variance = _rate_and_variance(other)
    ratio = rate / other_rate
    margin = math.exp(_z_score(comparisons) * math.sqrt(variance + other_variance))
    return Estimate(ratio - 1, ratio / margin - 1, ratio * margin - 1)


def views_needed(arm: Arm, other: Arm, prior: float, comparisons: int = 1) -> int:
    """Return how many more views `arm` and `other` each need, to two significant digits.

    With that many, a lift of `WORTH_FINDING` is found with the probability `POWER`. `prior` is
    the click rate to assume while there are few clicks, and `comparisons` is as in
    `estimate_lift`.
    """
    pooled_rate = (arm.clicks + other.clicks + 1) / (arm.views + other.views + 1 / prior)
    variance_per_view = sum(
        _rate_and_variance(side)[1] * side.views if _is_measurable(side) else 1 / pooled_rate
        for side in (arm, other)
    )
    z = _z_score(comparisons) + NormalDist().inv_cdf(POWER)
    needed = variance_per_view * (z / math.log1p(WORTH_FINDING)) ** 2
    more = max(needed - min(arm.views, other.views), 0)
    return int(float(f"{more:.2g}"))


def _is_measurable(arm: Arm) -> bool:
    if arm.visitors < FEWEST_VISITORS or arm.clicks < FEWEST_CLICKS or arm.views <= 0:
        return False
    # Many clicks by a few visitors count as few.
    return arm.clicks**2 / arm.clicks_squared >= FEWEST_CLICKS


def _rate_and_variance(arm: Arm) -> tuple[float, float]:
    """Return the click rate, and the variance of its logarithm."""
    if not _is_measurable(arm):
        # A handful of clicks is taken as a Poisson count.
        dispersion = max(arm.clicks_squared / max(arm.clicks, 1), 1)
        return (arm.clicks + 0.5) / max(arm.views, 1), dispersion / (arm.clicks + 0.5)
    rate = arm.clicks / arm.views
    residual = arm.clicks_squared - 2 * rate * arm.products + rate**2 * arm.views_squared
    return rate, max(residual, 0) / arm.clicks**2 * arm.visitors / (arm.visitors - 1)


def _z_score(comparisons: int) -> float:
    return NormalDist().inv_cdf(1 - ALPHA / 2 / comparisons)
