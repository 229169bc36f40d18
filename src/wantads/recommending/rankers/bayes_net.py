"""A Bayesian network over binned scores: tree-augmented naive Bayes (Friedman et al., 1997).

Each score depends on the click and on one other score, its parent. Those links are the spanning
tree with the most mutual information between scores, given the click.
"""

from dataclasses import dataclass

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows

BINS = 8


@dataclass(frozen=True)
class BayesNet:
    """A fitted network.

    Attributes:
        edges: Score x (BINS - 1): the values at which a score's bins meet.
        parents: Each score's parent. The root is its own parent.
        log_ratios: Score x parent's bin x own bin: log(P(bin | click) / P(bin | no click)).
        prior: The log-odds of a click before any score is known.
    """

    edges: Array
    parents: Rows
    log_ratios: Floats
    prior: float

    def __call__(self, scores: Floats) -> Array:
        """Return the log-odds of a click for each row of `scores`."""
        bins, columns = _bins_of(scores, self.edges), np.arange(len(self.parents))
        terms = self.log_ratios[columns, _parent_bins(bins, self.parents), bins]
        return np.asarray(self.prior + terms.sum(axis=1))


def fit_bayes_net(scores: Floats, clicked: Mask) -> BayesNet:
    """Fit a network to rows of `scores`. Some of them must be `clicked`, and some not."""
    edges = np.array([_bin_edges(column) for column in scores.T])
    bins = _bins_of(scores, edges)
    information = np.array([[_mutual_information(a, b, clicked) for b in bins.T] for a in bins.T])
    parents = _heaviest_spanning_tree(information)
    pairs = zip(_parent_bins(bins, parents).T, bins.T, strict=True)
    counts = np.array([_joint_counts(parent, child, clicked) for parent, child in pairs])
    # Smoothed toward the bins' shares in both classes, so that a rare bin favours neither.
    pooled = counts.sum(axis=1, keepdims=True) + 1 / BINS
    counts = counts + BINS * pooled / pooled.sum(axis=-1, keepdims=True)
    logs = np.log(counts / counts.sum(axis=-1, keepdims=True))
    prior = float(np.log(clicked.sum() / (~clicked).sum()))
    return BayesNet(edges, parents, (logs[:, 1] - logs[:, 0]).astype(np.float32), prior)


def _bin_edges(column: Floats) -> Array:
    """Zero has a bin of its own. The rest are quantiles, finer at the top, where clicks are."""
    shares = 1 - 0.55 ** np.arange(1, BINS - 1)
    positive = column[column > 0] if (column > 0).any() else np.ones(1)
    return np.append(1e-6, np.quantile(positive.astype(np.float64), shares) + 1e-6)


def _bins_of(scores: Floats, edges: Array) -> Rows:
    return np.column_stack(list(map(np.searchsorted, edges, scores.T)))


def _parent_bins(bins: Rows, parents: Rows) -> Rows:
    return np.where(parents == np.arange(len(parents)), 0, bins[:, parents])


def _joint_counts(first: Rows, second: Rows, clicked: Mask) -> Array:
    cells = (clicked * BINS + first) * BINS + second
    return np.bincount(cells, minlength=2 * BINS * BINS).reshape(2, BINS, BINS).astype(np.float64)


def _mutual_information(first: Rows, second: Rows, clicked: Mask) -> float:
    joint = _joint_counts(first, second, clicked)
    independent = joint.sum(axis=2, keepdims=True) * joint.sum(axis=1, keepdims=True)
    ratios = joint * joint.sum(axis=(1, 2), keepdims=True) / np.maximum(independent, 1)
    return float((joint * np.log(np.where(joint > 0, ratios, 1))).sum() / len(first))


def _heaviest_spanning_tree(information: Array) -> Rows:
    """Return each score's parent, by Prim's algorithm from score 0."""
    parents = np.zeros(len(information), np.int64)
    joined = np.arange(len(information)) == 0
    while not joined.all():
        links = np.where(joined[:, None] & ~joined, information, -np.inf)
        parent, child = np.unravel_index(links.argmax(), links.shape)
        parents[child] = parent
        joined[child] = True
    return parents
