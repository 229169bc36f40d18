"""The probability that a shown ad is clicked: logistic in its fits, its position and its own bias.

Every weight is pulled toward a prior. So the probability starts at the site's assumed click rate,
and moves only as far as the served views justify.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows, sigmoid

MOST_SLOTS = 10
_PRIOR_WEIGHTS = (2.0, 0.3, 1.5, 1.2, 0.5)  # in the order of ViewGroups.features
_PRIOR_POSITIONS = tuple((-0.4 * np.log1p(np.arange(MOST_SLOTS))).tolist())
_PRIOR_SPREADS = {"base": 1.0, "weight": 0.7, "position": 0.4, "ad": 0.6}  # in logits


class ViewGroups(NamedTuple):
    """Served views, as columns with one row for each group of views that were alike.

    Attributes:
        ads: The hash of the ad's id.
        positions: The slot, from 0.
        page_fits: How well the ad fitted the page, from 0 to 1.
        viewer_fits: How well it fitted the viewer.
        authors_lead: Whether the author's wants led the choice.
        picked: Whether the author had picked the ad.
    """

    ads: Rows
    positions: Rows
    page_fits: Array
    viewer_fits: Array
    authors_lead: Mask
    picked: Mask
    views: Rows
    clicks: Rows

    @property
    def features(self) -> Array:
        """Five columns: both fits where the author's wants led, both where not, and the pick."""
        fits = np.column_stack([self.page_fits, self.viewer_fits])
        lead = self.authors_lead[:, None]
        return np.column_stack([fits * lead, fits * ~lead, self.picked])


@dataclass(frozen=True)
class ClickProbability:
    """The fitted terms of the click probability, in logits.

    Attributes:
        weights: One for each of `ViewGroups.features`.
        positions: One for each slot.
        ads: The hashes of the ids of the ads that were shown, in ascending order.
        biases: One for each of `ads`.
        views: How often each of `ads` was shown.
    """

    base: float
    weights: tuple[float, ...]
    positions: tuple[float, ...]
    ads: Rows
    biases: Floats
    views: Rows

    @classmethod
    def prior(cls, click_rate: float) -> Self:
        """Return the untrained terms, which give `click_rate` to a first ad that half fits."""
        base = math.log(click_rate / (1 - click_rate)) - _PRIOR_WEIGHTS[0] / 2
        no_ads = np.empty(0, np.int64)
        return cls(base, _PRIOR_WEIGHTS, _PRIOR_POSITIONS, no_ads, np.empty(0, np.float32), no_ads)

    def terms(self, authors_lead: bool) -> tuple[float, float, float]:
        """Return the weights of the page's fit, the viewer's fit and a pick, for `authors_lead`."""
        first = 0 if authors_lead else 2
        return self.weights[first], self.weights[first + 1], self.weights[4]

    def chances(self, shown: ViewGroups) -> Array:
        """Return the probability of a click on one view of each group in `shown`."""
        known = np.isin(shown.ads, self.ads)
        logits = self.base + shown.features @ self.weights
        logits += np.take(self.positions, shown.positions)
        logits[known] += self.biases[self.ads.searchsorted(shown.ads[known])]
        return sigmoid(logits)


def fit_click_probability(shown: ViewGroups, click_rate: float) -> ClickProbability:
    """Fit the terms to the views in `shown`, starting from the prior for `click_rate`."""
    from scipy.optimize import minimize
    from scipy.sparse import csr_array, hstack

    prior = ClickProbability.prior(click_rate)
    if not len(shown.views):
        return prior
    ads, ad_of_group = np.unique(shown.ads, return_inverse=True)
    groups, ones = np.arange(len(ad_of_group)), np.ones(len(ad_of_group))
    blocks = {
        "base": csr_array(ones[:, None]),
        "weight": csr_array(shown.features),
        "position": csr_array((ones, (groups, shown.positions)), (len(ones), MOST_SLOTS)),
        "ad": csr_array((ones, (groups, ad_of_group))),
    }
    design = hstack(list(blocks.values()), "csr")
    sizes = [block.shape[1] for block in blocks.values()]
    means = np.concatenate([[prior.base], prior.weights, prior.positions, np.zeros(len(ads))])
    precisions = np.repeat([_PRIOR_SPREADS[name] ** -2 for name in blocks], sizes)
    # In units of each weight's own standard error, the search needs few steps.
    scales = (design.power(2).T @ shown.clicks + precisions) ** -0.5

    def loss_and_slope(steps: Array) -> tuple[float, Array]:
        moved = steps * scales
        logits = design @ (means + moved)
        misfit = shown.views @ np.logaddexp(0, logits) - shown.clicks @ logits
        slope = design.T @ (shown.views * sigmoid(logits) - shown.clicks) + precisions * moved
        return float(misfit + precisions @ moved**2 / 2), slope * scales

    steps = minimize(loss_and_slope, np.zeros(len(means)), jac=True, method="L-BFGS-B", tol=1e-11).x
    [base], weights, positions, biases = np.split(means + steps * scales, np.cumsum(sizes)[:-1])
    return ClickProbability(
        base=float(base),
        weights=tuple(weights.tolist()),
        positions=tuple(positions.tolist()),
        ads=ads,
        biases=biases.astype(np.float32),
        views=np.bincount(ad_of_group, shown.views).astype(np.int64),
    )
