"""Section 4.4: a learner for each member, trained on their visible ads, predicts the hidden."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows
from wantads.recommending.rankers.candidate_pool import CandidatePool
from wantads.recommending.rankers.linear_solver import LINEAR_LOSSES, fit_linears
from wantads.recommending.rankers.paper_learners import fit_learner
from wantads.recommending.scorers.score_kinds import Scores
from wantads.recommending.sparse_matrix import SparseMatrix

MOST_UNCLICKED = 1500  # beyond this, a weighted sample stands for a member's unclicked ads
_NEVER_LOGIT = np.float32(-20)


@dataclass(frozen=True)
class MemberCases:
    """Each member's cases to learn from and to predict. Every array has a row for each member.

    Attributes:
        scores: Each filter's scores, of the training cases and then of the hidden ads.
        clicked: Which training cases were clicked.
        weights: How many ads each training case stands for. A weight of 0 is padding.
    """

    scores: dict[str, Floats]
    clicked: Mask
    weights: Array

    @classmethod
    def of(
        cls, scores: Mapping[str, Scores], clicks: SparseMatrix, visible: Rows, hidden: Rows
    ) -> Self:
        """Take the `scores` of the `visible` and the `hidden` ads, for members with `clicks`."""
        sample, clicked_ads = visible, np.empty((len(clicks), 0), np.int64)
        if len(visible) > MOST_UNCLICKED:  # then the cases are every clicked ad, and a sample
            sample = np.random.default_rng(0).choice(visible, MOST_UNCLICKED, replace=False)
            clicked_ads = clicks.padded()
        clicked = clicks.scipy[:, sample].toarray() > 0
        weights = np.ones(clicked.shape, np.float32)
        if clicked_ads.size:
            unclicked = np.maximum((~clicked).sum(axis=1), 1)
            weights = ~clicked * ((len(visible) - clicks.counts) / unclicked)[:, None]
        ads = np.hstack([clicked_ads, np.tile(np.append(sample, hidden), (len(clicks), 1))])
        pool, present = CandidatePool.of(ads, scores), clicked_ads >= 0
        return cls(pool.scores, np.hstack([present, clicked]), np.hstack([present, weights]))

    def logits(self, learner: str, names: Sequence[str], members: int | None = None) -> Array:
        """Fit `learner` for each member on the scores in `names`, and score the hidden ads.

        With a number of `members`, only the first ones are fitted. A member who lacks either
        clicked or unclicked cases is predicted never to click.
        """
        clicked, weights = self.clicked[:members], self.weights[:members]
        scores = np.stack([self.scores[name][:members] for name in names], axis=1)
        train, test = np.split(scores, [clicked.shape[1]], axis=2)
        logits = np.full((len(test), test.shape[2]), _NEVER_LOGIT)
        used = weights > 0
        rows = np.flatnonzero((clicked & used).any(axis=1) & (~clicked & used).any(axis=1))
        if learner in LINEAR_LOSSES and len(rows):
            fitted = fit_linears(learner, train[rows], clicked[rows], weights[rows])
            logits[rows] = (fitted.weights[:, None] @ test[rows])[:, 0] + fitted.bias[:, None]
            return logits
        for row in rows:
            inputs = np.ascontiguousarray(train[row].T[used[row]])
            model = fit_learner(learner, inputs, clicked[row, used[row]])
            # These learners take no weights, so the log-odds are corrected for the sampling.
            logits[row] = model(test[row].T) - np.log(weights[row].max())
        return logits
