"""The click paper's four learners (section 3.3), kept as plain arrays.

Each maps rows of scores to the log-odds of a click, or for the SVM to its margin. None of them
weights the classes: a clicked case counts as much as an unclicked one.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows
from wantads.core.dense_layers import Linear
from wantads.recommending.click_methods import LEARNERS
from wantads.recommending.rankers.bayes_net import BayesNet, fit_bayes_net
from wantads.recommending.rankers.candidate_pool import CandidatePool
from wantads.recommending.rankers.linear_solver import LINEAR_LOSSES, fit_linears


@dataclass(frozen=True)
class DecisionTree:
    """A fitted tree. Every array has a row for each node, and node 0 is the root.

    Attributes:
        features: The column of the scores that the node tests.
        children: The next node for a score at or below the threshold, and above. A leaf has -1.
    """

    features: Rows
    thresholds: Array
    children: Rows
    logits: Floats

    def __call__(self, scores: Floats) -> Array:
        """Return the log-odds of a click for each row of `scores`."""
        nodes = np.zeros(len(scores), np.int64)
        while len(moving := np.flatnonzero(self.children[nodes, 0] >= 0)):
            current = nodes[moving]
            above = scores[moving, self.features[current]] > self.thresholds[current]
            nodes[moving] = self.children[current, above.astype(int)]
        return self.logits[nodes]


@dataclass(frozen=True)
class Learners:
    """The fitted learners, each in a field of its name, and the `names` of their input scores."""

    names: tuple[str, ...]
    lr: Linear
    svm: Linear
    tree: DecisionTree
    bayes_net: BayesNet

    def score_pool(self, learner: str, pool: CandidatePool) -> Floats:
        """Return the score that `learner` gives to each candidate in `pool`."""
        present = pool.ads >= 0
        inputs = np.column_stack([pool.scores[name][present] for name in self.names])
        model = getattr(self, learner.replace("-", "_"))
        scores = np.zeros(present.shape, np.float32)
        # The inputs' sum orders the ads that a tree or a network puts in one leaf or cell.
        scores[present] = model(inputs) + 1e-3 * inputs.sum(axis=1)
        return scores


def fit_learners(names: tuple[str, ...], scores: Floats, clicked: Mask, seed: int) -> Learners:
    """Fit every learner, as `fit_learner` does. `names` are those of the columns of `scores`."""
    models = {name.replace("-", "_"): fit_learner(name, scores, clicked, seed) for name in LEARNERS}
    return Learners(names, **models)


def fit_learner(learner: str, scores: Floats, clicked: Mask, seed: int = 0) -> Any:
    """Fit `learner` to rows of `scores`, of which some must be `clicked` and some not.

    The result is a function from rows of scores to the log-odds of a click.
    """
    if learner in LINEAR_LOSSES:
        fitted = fit_linears(learner, scores.T[None], clicked[None], np.ones((1, len(clicked))))
        return Linear(fitted.weights[0], fitted.bias)
    if learner == "tree":
        return _fit_tree(scores, clicked, seed)
    return fit_bayes_net(scores, clicked)


def _fit_tree(scores: Floats, clicked: Mask, seed: int) -> DecisionTree:
    """Split by information gain, as C4.5 does. A leaf's click rate is pulled to the overall one."""
    from sklearn import config_context
    from sklearn.tree import DecisionTreeClassifier

    smallest_leaf = int(np.clip(len(scores) // 400, 2, 200))
    model = DecisionTreeClassifier(
        criterion="entropy", max_depth=10, min_samples_leaf=smallest_leaf, random_state=seed
    )
    # The checks would take longer than one member's small fit.
    with config_context(skip_parameter_validation=True):
        tree = model.fit(scores.astype(np.float32, copy=False), clicked, check_input=False).tree_
    sizes = tree.n_node_samples
    rates = (tree.value[:, 0, 1] * sizes + 2 * clicked.mean()) / (sizes + 2)
    children = np.column_stack([tree.children_left, tree.children_right])
    logits = np.log(rates / (1 - rates)).astype(np.float32)
    return DecisionTree(tree.feature.copy(), tree.threshold.copy(), children, logits)
