"""Click rates and lifts whose intervals allow for one visitor's many views.

Visitors are what is drawn at random, so a rate is a ratio of two sums over visitors, and its
variance comes from the delta method. A lift's interval is taken on the logarithm of the ratio.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

from wantads.evaluation.measures import ALPHA, Estimate

POWER, WORTH_FINDING = 0.8, 0.2
FEWEST_CLICKS, FEWEST_VISITORS = 10, 30  # with fewer, an interval would be too narrow


class Arm(NamedTuple):
    """Sums over its visitors."""

    visitors: float = 0
    views: float = 0
    clicks: float = 0
    views_squared: float = 0
    clicks_squared: float = 0
    products: float = 0

    @property
    def is_measurable(self) -> bool:
        """Many clicks by a few visitors count as few."""
        return (
            self.visitors >= FEWEST_VISITORS
            and self.views > 0
            and self.clicks >= FEWEST_CLICKS <= self.clicks**2 / self.clicks_squared
        )

    @property
    def rate(self) -> float:
        return self.clicks / self.views

    @property
    def log_variance(self) -> float:
        misfit = (
            self.clicks_squared - 2 * self.rate * self.products + self.rate**2 * self.views_squared
        )
        return max(misfit, 0) / self.clicks**2 * self.visitors / (self.visitors - 1)


def click_rate(arm: Arm) -> Estimate | float | None:
    if not arm.is_measurable:
        return arm.rate if arm.views else None
    margin = math.exp(_z(1) * math.sqrt(arm.log_variance))
    return Estimate(arm.rate, arm.rate / margin, min(arm.rate * margin, 1.0))


def lift(arm: Arm, other: Arm, comparisons: int = 1) -> Estimate | None:
    """Of `arm` over `other`. Several comparisons share the 5% chance of a false find."""
    if (
        not (arm.is_measurable or other.is_measurable)
        or min(arm.visitors, other.visitors) < FEWEST_VISITORS
    ):
        return None
    (rate, variance), (other_rate, other_variance) = _estimated(arm), _estimated(other)
    ratio, margin = (
        rate / other_rate,
        math.exp(_z(comparisons) * math.sqrt(variance + other_variance)),
    )
    return Estimate(ratio - 1, ratio / margin - 1, ratio * margin - 1)


def _estimated(arm: Arm) -> tuple[float, float]:
    """The rate and its logarithm's variance. A handful of clicks is taken as a Poisson count."""
    if arm.is_measurable:
        return arm.rate, arm.log_variance
    bunching = max(arm.clicks_squared / max(arm.clicks, 1), 1)
    return (arm.clicks + 0.5) / max(arm.views, 1), bunching / (arm.clicks + 0.5)


def views_needed(arm: Arm, other: Arm, prior: float, comparisons: int = 1) -> int:
    """Further views in each arm, to find a lift of WORTH_FINDING with the usual power."""
    pooled = (arm.clicks + other.clicks + 1) / (arm.views + other.views + 1 / prior)
    per_view = sum(
        each.log_variance * each.views if each.is_measurable else 1 / pooled
        for each in (arm, other)
    )
    sureness = _z(comparisons) + NormalDist().inv_cdf(POWER)
    needed = per_view * (sureness / math.log1p(WORTH_FINDING)) ** 2
    more = max(needed - min(arm.views, other.views), 0)
    return int(float(f"{more:.2g}"))


def _z(comparisons: int) -> float:
    return NormalDist().inv_cdf(1 - ALPHA / 2 / comparisons)
