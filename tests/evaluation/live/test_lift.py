import numpy as np

from tests.evaluation.live.arms import arm_of
from wantads.evaluation.live.lift import estimate_lift, views_needed


def simulated(rng, rate, visitors=3000):
    """Synthetic visitors differ widely in how much they view, and in how readily they click."""
    views = rng.geometric(0.05, visitors)
    return arm_of(
        views, rng.binomial(views, np.minimum(rate * rng.gamma(0.3, 1 / 0.3, visitors), 1))
    )


def share_called_different(rate, other, runs=1000):
    rng = np.random.default_rng(0)
    lifts = [estimate_lift(simulated(rng, rate), simulated(rng, other)) for _ in range(runs)]
    return np.mean([not each.low <= 0 <= each.high for each in lifts])


def test_identical_arms_differ_one_time_in_twenty_and_a_planted_lift_is_found():
    assert 0.035 < share_called_different(0.01, 0.01) < 0.07
    assert share_called_different(0.015, 0.01, 200) > 0.95


def test_an_arm_with_hardly_a_click_still_loses():
    rng = np.random.default_rng(0)
    assert estimate_lift(simulated(rng, 0.01), simulated(rng, 0.00003)).low > 5


def test_the_traffic_asked_for_finds_a_fifth_four_times_in_five():
    rng = np.random.default_rng(0)
    pilot = simulated(rng, 0.012), simulated(rng, 0.01)
    visitors = 3000 + views_needed(*pilot, prior=0.001) // 20
    lifts = [
        estimate_lift(simulated(rng, 0.012, visitors), simulated(rng, 0.01, visitors))
        for _ in range(300)
    ]
    assert 0.68 < np.mean([each.low > 0 for each in lifts]) < 0.92
