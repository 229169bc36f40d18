"""The click paper's four learners (section 3.3), kept as plain arrays.

Each maps rows of scores to the log-odds of a click, or for the SVM to its margin.
"""

from dataclasses import dataclass

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows
from wantads.core.dense_layers import Linear
from wantads.recommending.rankers.bayes_net import BayesNet, fit_bayes_net
from wantads.recommending.rankers.linear_solver import fit_linears


@dataclass(frozen=True)
class Tree:
    features: Rows
    thresholds: Array
    children: Rows  # node x (at or below, above); a leaf has -1
    logits: Floats

    def __call__(self, scores: Floats) -> Array:
        nodes = np.zeros(len(scores), np.int64)
        while len(moving := np.flatnonzero(self.children[nodes, 0] >= 0)):
            at = nodes[moving]
            above = scores[moving, self.features[at]] > self.thresholds[at]
            nodes[moving] = self.children[at, above.astype(int)]
        return self.logits[nodes]


@dataclass(frozen=True)
class Learners:
    names: tuple[str, ...]  # of the scores, in the order of their columns
    lr: Linear
    svm: Linear
    tree: Tree
    bayes_net: BayesNet

    def logits(self, learner: str, scores: Floats) -> Array:
        return np.asarray(getattr(self, learner.replace("-", "_"))(scores))


def fit_learners(names: tuple[str, ...], scores: Floats, clicked: Mask, seed: int) -> Learners:
    """`clicked` must hold both answers."""
    return Learners(
        names,
        fit_linear("lr", scores, clicked),
        fit_linear("svm", scores, clicked),
        fit_tree(scores, clicked, seed),
        fit_bayes_net(scores, clicked),
    )


def fit_linear(learner: str, scores: Floats, clicked: Mask) -> Linear:
    weights = np.ones(len(clicked))
    if learner == "svm":  # unweighted, a hinge loss on so few clicks is least when it ignores them
        weights = 0.5 / np.where(clicked, clicked.mean(), 1 - clicked.mean())
    fitted = fit_linears(learner, scores.T[None], clicked[None], weights[None])
    return Linear(fitted.weights[0], fitted.bias)


def fit_tree(scores: Floats, clicked: Mask, seed: int) -> Tree:
    """By information gain, as C4.5 splits. A leaf's click rate is pulled to the overall one."""
    from sklearn import config_context
    from sklearn.tree import DecisionTreeClassifier

    smallest_leaf = int(np.clip(len(scores) // 400, 2, 200))
    model = DecisionTreeClassifier(
        criterion="entropy", max_depth=10, min_samples_leaf=smallest_leaf, random_state=seed
    )
    with config_context(skip_parameter_validation=True):  # checks outlast a member's small fit
        tree = model.fit(scores.astype(np.float32, copy=False), clicked, check_input=False).tree_
    sizes = tree.n_node_samples
    rates = (tree.value[:, 0, 1] * sizes + 2 * clicked.mean()) / (sizes + 2)
    children = np.column_stack([tree.children_left, tree.children_right])
    return Tree(
        tree.feature.copy(),
        tree.threshold.copy(),
        children,
        np.log(rates / (1 - rates)).astype(np.float32),
    )
