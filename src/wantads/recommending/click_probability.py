"""The chance that a shown ad is clicked: logistic in its fits, its position and a bias of its own.

Every weight is held to a prior, so the chance starts at the site's assumed click rate and moves as
far as the served views warrant.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows, sigmoid

MOST_SLOTS = 10
# The page's fit and the viewer's, when the author's wants lead and when not; then a pick.
_WEIGHTS = (2.0, 0.3, 1.5, 1.2, 0.5)
_POSITIONS = -0.4 * np.log1p(np.arange(MOST_SLOTS))
_SPREADS = {"base": 1.0, "weight": 0.7, "position": 0.4, "ad": 0.6}  # of the priors, in logits


class ViewGroups(NamedTuple):
    """Served views, in groups that were alike."""

    ads: Rows  # hashes of their ids
    positions: Rows
    page_fits: Array
    viewer_fits: Array
    authors_lead: Mask
    picked: Mask
    views: Rows
    clicks: Rows

    @property
    def features(self) -> Array:
        fits = np.column_stack([self.page_fits, self.viewer_fits])
        lead = self.authors_lead[:, None]
        return np.column_stack([fits * lead, fits * ~lead, self.picked])


@dataclass(frozen=True)
class ClickProbability:
    base: float
    weights: tuple[float, ...]
    positions: tuple[float, ...]
    ads: Rows  # hashes of their ids, ascending
    biases: Floats
    views: Rows

    @classmethod
    def prior(cls, click_rate: float) -> Self:
        """An ad in first place that half fits the page has the given rate."""
        base = math.log(click_rate / (1 - click_rate)) - _WEIGHTS[0] / 2
        nothing = np.empty(0, np.int64)
        positions = tuple(_POSITIONS.tolist())
        return cls(base, _WEIGHTS, positions, nothing, np.empty(0, np.float32), nothing)

    def terms(self, authors_lead: bool) -> tuple[float, float, float]:
        """The weights of the page's fit, the viewer's fit and a pick."""
        first = 0 if authors_lead else 2
        return self.weights[first], self.weights[first + 1], self.weights[4]

    def chances(self, shown: ViewGroups) -> Array:
        known = np.isin(shown.ads, self.ads)
        logits = (
            self.base + shown.features @ self.weights + np.take(self.positions, shown.positions)
        )
        logits[known] += self.biases[self.ads.searchsorted(shown.ads[known])]
        return sigmoid(logits)


def fit_click_probability(shown: ViewGroups, click_rate: float) -> ClickProbability:
    from scipy import sparse
    from scipy.optimize import minimize

    prior = ClickProbability.prior(click_rate)
    if not len(shown.views):
        return prior
    ads, of_group = np.unique(shown.ads, return_inverse=True)
    groups, ones = np.arange(len(of_group)), np.ones(len(of_group))
    blocks = {
        "base": sparse.csr_array(ones[:, None]),
        "weight": sparse.csr_array(shown.features),
        "position": sparse.csr_array((ones, (groups, shown.positions)), (len(ones), MOST_SLOTS)),
        "ad": sparse.csr_array((ones, (groups, of_group))),
    }
    design, sizes = (
        sparse.hstack(list(blocks.values()), "csr"),
        [b.shape[1] for b in blocks.values()],
    )
    means = np.concatenate([[prior.base], prior.weights, prior.positions, np.zeros(len(ads))])
    precisions = np.repeat([_SPREADS[name] ** -2 for name in blocks], sizes)
    # In units of each weight's own standard error, the search needs few steps.
    scales = (design.power(2).T @ shown.clicks + precisions) ** -0.5

    def loss(steps: Array) -> tuple[float, Array]:
        moved = steps * scales
        logits = design @ (means + moved)
        misfit = shown.views @ np.logaddexp(0, logits) - shown.clicks @ logits
        slope = design.T @ (shown.views * sigmoid(logits) - shown.clicks) + precisions * moved
        return float(misfit + precisions @ moved**2 / 2), slope * scales

    found = minimize(loss, np.zeros(len(means)), jac=True, method="L-BFGS-B", tol=1e-11).x
    [base], weights, positions, biases = np.split(means + found * scales, np.cumsum(sizes)[:-1])
    views = np.bincount(of_group, shown.views).astype(np.int64)
    fitted = tuple(weights.tolist()), tuple(positions.tolist())
    return ClickProbability(float(base), *fitted, ads, biases.astype(np.float32), views)
