"""Fits the rankers on held-out clicks, and keeps the blend only if it beats every single score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows
from wantads.recommending.click_methods import BEST, LEARNERS
from wantads.recommending.rankers.candidate_pool import CandidatePool, ndcg, stack_padded
from wantads.recommending.rankers.paper_learners import Learners, fit_learners
from wantads.recommending.rankers.score_blend import ScoreBlend, fit_blend
from wantads.recommending.scorers.score_kinds import at_places

TOP = 10
_BLEND = "blend"
_FEWEST_TO_CHOOSE = 30  # members with a hit; with fewer, luck would choose the winner
_DEPTH = 30  # rankers are compared deeper than they are reported, which is less noisy
_MOST_PAIRS = 30_000


@dataclass(frozen=True)
class HeldOut:
    """The candidates of members who have held-out clicks.

    Attributes:
        hits: Which candidates the member clicked.
        click_counts: How many held-out clicks each member has.
        has_clicks: Which members also have a click that was not held out.
    """

    pool: CandidatePool
    hits: Mask
    click_counts: Rows
    has_clicks: Mask

    @classmethod
    def joined(cls, splits: Sequence["HeldOut"]) -> "HeldOut":
        """Put the members of several `splits` together."""
        return cls(
            CandidatePool.joined([split.pool for split in splits]),
            stack_padded([split.hits for split in splits], False),
            np.concatenate([split.click_counts for split in splits]),
            np.concatenate([split.has_clicks for split in splits]),
        )

    def take(self, members: Mask) -> "HeldOut":
        """Return the part for some `members`."""
        pool, hits = self.pool.take(members), self.hits[members]
        return HeldOut(pool, hits, self.click_counts[members], self.has_clicks[members])

    def mean_ndcg(self, scores: Array, depth: int) -> float:
        """Return the members' mean nDCG at `depth`, with their candidates ranked by `scores`."""
        places = self.pool.best_places(scores, depth)
        return float(ndcg(at_places(self.hits, places) & (places >= 0), self.click_counts).mean())


@dataclass(frozen=True)
class Rankers:
    """Everything that turns scores into a ranking.

    Attributes:
        warm: The default's blend for members with clicks.
        cold: Its blend for members without.
        learners: The paper's learners, or None if there were too few clicks to fit them.
        chosen: "blend", or the name of the single score that `warm` follows.
        ndcg: The nDCG at `TOP` of each method and score, on the `held_out_members`.
    """

    warm: ScoreBlend
    cold: ScoreBlend
    learners: Learners | None
    chosen: str
    held_out_members: int
    ndcg: dict[str, float]


def fit_rankers(
    warm: Sequence[HeldOut], cold: Sequence[HeldOut], names: tuple[str, ...], seed: int
) -> Rankers:
    """Fit and measure the rankers. With no validation split, the blends keep their prior.

    Args:
        warm: Each validation split's candidates, for its members as they are.
        cold: The same, for the members as if they had no clicks.
        names: The scores that the paper's learners use.
        seed: The seed of the learners' sample and of the tree.
    """
    if not warm:
        return Rankers(ScoreBlend.prior(), ScoreBlend.prior(), None, _BLEND, 0, {})
    held_out = HeldOut.joined(warm)
    chosen, warm_blend, best_scores = _choose_blend(held_out)
    # What a new member says that they want must always count.
    _, cold_blend, _ = _choose_blend(HeldOut.joined(cold), always=("wishes",))
    if held_out.has_clicks.any():
        best_scores = best_scores[held_out.has_clicks]
        held_out = held_out.take(held_out.has_clicks)
    learners = _fit_learners_on(held_out, names, seed)
    scores = {BEST: best_scores} | held_out.pool.nonzero_scores
    if learners:
        scores |= {name: learners.score_pool(name, held_out.pool) for name in LEARNERS}
    figures = {name: round(held_out.mean_ndcg(values, TOP), 4) for name, values in scores.items()}
    return Rankers(warm_blend, cold_blend, learners, chosen, len(held_out.hits), figures)


def _choose_blend(
    held_out: HeldOut, always: tuple[str, ...] = ()
) -> tuple[str, ScoreBlend, Floats]:
    """Return the name, weights and scores of the fitted blend, or of a better single score.

    To be fair, each half of the members is scored by a blend that was fitted on the other half.
    A single score keeps the signals in `always` beside it.
    """
    even = np.arange(len(held_out.hits)) % 2 == 0
    blended = np.zeros(held_out.hits.shape, np.float32)
    weights = []
    for half in (even, ~even):
        other = held_out.take(~half)
        blend = fit_blend(other.pool, other.hits, other.click_counts)
        blended[half] = blend(held_out.pool.take(half))
        weights.append(blend.weights)
    if held_out.hits.any(axis=1).sum() >= _FEWEST_TO_CHOOSE:
        singles = held_out.pool.nonzero_scores
        best = max(singles, key=lambda name: held_out.mean_ndcg(singles[name], _DEPTH))
        if held_out.mean_ndcg(singles[best], _DEPTH) >= held_out.mean_ndcg(blended, _DEPTH):
            return best, ScoreBlend.single(best, always), singles[best]
    # The mean of the halves' weights is as good as a third fit.
    return _BLEND, ScoreBlend(np.mean(weights, axis=0)), blended


def _fit_learners_on(held_out: HeldOut, names: tuple[str, ...], seed: int) -> Learners | None:
    """Fit on the candidates for which some score is not zero, since only those are later ranked."""
    scores = [held_out.pool.scores[name] for name in names]
    usable = np.flatnonzero((held_out.pool.ads >= 0) & np.any(scores, axis=0))
    pairs = np.sort(np.random.default_rng(seed).permutation(usable)[:_MOST_PAIRS])
    clicked = held_out.hits.take(pairs)
    if clicked.all() or not clicked.any():
        return None
    inputs = np.column_stack([values.take(pairs) for values in scores])
    return fit_learners(names, inputs, clicked, seed)
