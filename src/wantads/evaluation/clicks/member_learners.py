"""Section 4.4: a learner for each member, trained on their visible ads, predicts the hidden."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows
from wantads.recommending.rankers.bayes_net import fit_bayes_net
from wantads.recommending.rankers.linear_solver import fit_linears
from wantads.recommending.rankers.paper_learners import fit_tree
from wantads.recommending.scorers.score_kinds import Scores
from wantads.recommending.sparse_matrix import SparseMatrix

MOST_UNCLICKED = 1500  # beyond this, a weighted sample stands for a member's unclicked ads


@dataclass(frozen=True)
class Cases:
    """Each array has a row for each member. Scores come by name."""

    training: dict[str, Floats]
    clicked: Mask
    weights: Array
    hidden: dict[str, Floats]

    @classmethod
    def of(
        cls, scores: Mapping[str, Scores], clicks: SparseMatrix, visible: Rows, hidden: Rows
    ) -> Self:
        size, own = len(clicks), np.empty((len(clicks), 0), np.int64)
        if len(visible) > MOST_UNCLICKED:
            own, visible_count = clicks.padded(), len(visible)
            visible = np.random.default_rng(0).choice(visible, MOST_UNCLICKED, replace=False)
        clicked = clicks.scipy[:, visible].toarray() > 0
        weights = np.ones(clicked.shape, np.float32)
        if own.size:
            unclicked = np.maximum((~clicked).sum(axis=1), 1)
            weights = ~clicked * ((visible_count - clicks.counts) / unclicked)[:, None]
        ads = np.hstack([own, np.tile(np.concatenate([visible, hidden]), (size, 1))])
        found = {name: each.score(ads) for name, each in scores.items()}
        return cls(
            {name: each[:, : -len(hidden)] for name, each in found.items()},
            np.hstack([own >= 0, clicked]),
            np.hstack([own >= 0, weights]),
            {name: each[:, -len(hidden) :] for name, each in found.items()},
        )

    def logits(self, learner: str, names: Sequence[str], members: int | None = None) -> Array:
        """Of the first `members`. One with nothing to learn from never clicks."""
        train, test = (
            np.stack([part[name][:members] for name in names], axis=1)
            for part in (self.training, self.hidden)
        )
        clicked, weights = self.clicked[:members], self.weights[:members]
        found = np.full((len(test), test.shape[2]), -np.float32(20))
        both = (clicked & (weights > 0)).any(axis=1) & (~clicked & (weights > 0)).any(axis=1)
        if learner in ("lr", "svm") and both.any():
            fitted = fit_linears(learner, train[both], clicked[both], weights[both])
            found[both] = (fitted.weights[:, None] @ test[both])[:, 0] + fitted.bias[:, None]
            return found
        for row in np.flatnonzero(both):
            used = weights[row] > 0
            cases = np.ascontiguousarray(train[row].T[used]), clicked[row, used]
            model = fit_tree(*cases, 0) if learner == "tree" else fit_bayes_net(*cases)
            found[row] = model(test[row].T) - np.log(weights[row].max())
        return found
