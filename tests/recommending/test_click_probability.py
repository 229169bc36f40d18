import numpy as np
import pytest

from wantads.recommending.click_probability import (
    ClickProbability,
    ViewGroups,
    fit_click_probability,
)


def test_the_click_chance_is_calibrated_and_allows_for_position():
    rng, size = np.random.default_rng(0), 4000
    ads, fit = rng.integers(0, 3, size), rng.integers(0, 11, size) / 10
    # Ad 2 is as good as ad 0, but is nearly always shown low on the page.
    positions = np.where((ads == 2) == (rng.random(size) < 0.9), 2, 0)
    truth = 1 / (1 + np.exp(5 - 1.2 * fit + 0.6 * positions - 0.8 * (ads == 1)))
    views, lead = np.full(size, 500), np.ones(size, bool)
    shown = ViewGroups(ads, positions, fit, 0 * fit, lead, ~lead, views, rng.binomial(views, truth))
    odds = fit_click_probability(shown, 0.001)
    assert odds.chances(shown) == pytest.approx(truth, rel=0.08)
    assert odds.biases - odds.biases[0] == pytest.approx([0, 0.8, 0], abs=0.08)
    half_fit = shown._replace(page_fits=0 * fit + 0.5, positions=0 * positions)
    assert ClickProbability.prior(0.004).chances(half_fit) == pytest.approx(0.004)
