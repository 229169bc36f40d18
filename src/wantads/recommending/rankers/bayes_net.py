"""A Bayesian network over discretized scores: tree-augmented naive Bayes (Friedman et al., 1997).

Each score depends on the click and on one other score. Those links are the spanning tree with
the most mutual information between scores, given the click.
"""

from dataclasses import dataclass

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows

BINS = 8


@dataclass(frozen=True)
class BayesNet:
    edges: Array  # score x (BINS - 1)
    parents: Rows  # the root is its own parent
    log_ratios: Floats  # score x parent's bin x own bin, of P(bin | click) to P(bin | none)
    prior: float

    def __call__(self, scores: Floats) -> Array:
        bins = _binned(scores, self.edges)
        terms = self.log_ratios[
            np.arange(len(self.parents)), _parent_bins(bins, self.parents), bins
        ]
        return np.asarray(self.prior + terms.sum(axis=1))


def fit_bayes_net(scores: Floats, clicked: Mask) -> BayesNet:
    edges = np.array([_edges(column) for column in scores.T])
    bins = _binned(scores, edges)
    parents = _spanning_tree(
        np.array([[_information(a, b, clicked) for b in bins.T] for a in bins.T])
    )
    pairs = zip(_parent_bins(bins, parents).T, bins.T, strict=True)
    counts = np.array([_counts(parent, own, clicked) for parent, own in pairs])
    # Smoothed toward the bins' shares in both classes, so that a rare bin favours neither.
    pooled = counts.sum(axis=1, keepdims=True) + 1 / BINS
    counts = counts + BINS * pooled / pooled.sum(axis=-1, keepdims=True)
    logs = np.log(counts / counts.sum(axis=-1, keepdims=True))
    prior = float(np.log(clicked.sum() / (~clicked).sum()))
    return BayesNet(edges, parents, (logs[:, 1] - logs[:, 0]).astype(np.float32), prior)


def _edges(column: Floats) -> Array:
    """Zero has a bin of its own. The rest are quantiles, finer at the top, where clicks are."""
    shares = 1 - 0.55 ** np.arange(1, BINS - 1)
    positive = column[column > 0] if (column > 0).any() else np.ones(1)
    return np.array([1e-6, *(np.quantile(positive.astype(np.float64), shares) + 1e-6)])


def _binned(scores: Floats, edges: Array) -> Rows:
    return np.column_stack(
        [np.searchsorted(e, column) for e, column in zip(edges, scores.T, strict=True)]
    )


def _parent_bins(bins: Rows, parents: Rows) -> Rows:
    return np.where(parents == np.arange(len(parents)), 0, bins[:, parents])


def _counts(first: Rows, second: Rows, clicked: Mask) -> Array:
    cells = (clicked * BINS + first) * BINS + second
    return np.bincount(cells, minlength=2 * BINS * BINS).reshape(2, BINS, BINS).astype(np.float64)


def _information(first: Rows, second: Rows, clicked: Mask) -> float:
    joint = _counts(first, second, clicked)
    apart = joint.sum(axis=2, keepdims=True) * joint.sum(axis=1, keepdims=True)
    ratios = joint * joint.sum(axis=(1, 2), keepdims=True) / np.maximum(apart, 1)
    return float((joint * np.log(np.where(joint > 0, ratios, 1))).sum() / len(first))


def _spanning_tree(information: Array) -> Rows:
    """Prim's algorithm from score 0, for the heaviest tree."""
    parents, joined = np.zeros(len(information), np.int64), np.arange(len(information)) == 0
    while not joined.all():
        links = np.where(joined[:, None] & ~joined, information, -np.inf)
        parent, child = np.unravel_index(links.argmax(), links.shape)
        parents[child], joined[child] = parent, True
    return parents
