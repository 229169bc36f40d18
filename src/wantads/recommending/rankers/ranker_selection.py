"""Fits the rankers on held-out clicks, and keeps the blend only if it beats every single score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows
from wantads.recommending.rankers.candidate_pool import Pool, ndcg, stacked
from wantads.recommending.rankers.paper_learners import Learners, fit_learners
from wantads.recommending.rankers.score_blend import SIGNALS, Blend, fit_blend
from wantads.recommending.training_options import LEARNERS

TOP = 10
BLEND = "blend"
FEWEST_TO_CHOOSE = 30  # members with a hit; with fewer, the winner would be chance
_DEPTH = 30  # rankers are compared deeper than they are reported, which is less noisy
_MOST_PAIRS = 30_000


@dataclass(frozen=True)
class HeldOut:
    """Candidates for members who have held-out clicks: as they are, and as if they were new."""

    warm: Pool
    cold: Pool
    warm_hits: Mask
    cold_hits: Mask
    relevant: Rows
    has_clicks: Mask


@dataclass(frozen=True)
class Rankers:
    warm: Blend
    cold: Blend  # for members without a click
    learners: Learners | None
    chosen: str
    held_out_members: int
    ndcg: dict[str, float]  # at TOP, by method


@dataclass(frozen=True)
class _Judged:
    pool: Pool
    hits: Mask
    relevant: Rows

    def take(self, members: Array) -> "_Judged":
        return _Judged(self.pool.take(members), self.hits[members], self.relevant[members])

    def quality(self, ranking: Array, depth: int) -> float:
        places = self.pool.best_places(ranking, depth)
        return float(
            ndcg(
                np.take_along_axis(self.hits, places, axis=1) & (places >= 0), self.relevant
            ).mean()
        )


def fit_rankers(splits: Sequence[HeldOut], names: tuple[str, ...], seed: int) -> Rankers:
    if not splits:
        return Rankers(Blend.prior(), Blend.prior(), None, BLEND, 0, {})
    relevant = np.concatenate([each.relevant for each in splits])
    warm = _Judged(
        Pool.joined([s.warm for s in splits]),
        stacked([s.warm_hits for s in splits], False),
        relevant,
    )
    cold = _Judged(
        Pool.joined([s.cold for s in splits]),
        stacked([s.cold_hits for s in splits], False),
        relevant,
    )
    has_clicks = np.concatenate([each.has_clicks for each in splits])
    chosen, blend, ranking = _chosen(warm)
    if has_clicks.any():
        warm, ranking = warm.take(has_clicks), ranking[has_clicks]
    learners = _learners(warm, names, seed)
    rankings = {"best": ranking} | {
        name: scores for name, scores in warm.pool.scores.items() if scores.any()
    }
    if learners:
        rankings |= {name: learned_ranking(learners, name, warm.pool) for name in LEARNERS}
    figures = {name: round(warm.quality(each, TOP), 4) for name, each in rankings.items()}
    return Rankers(
        blend, _chosen(cold, ("wishes",))[1], learners, chosen, len(warm.relevant), figures
    )


def learned_ranking(learners: Learners, learner: str, pool: Pool) -> Floats:
    """The scores' sum orders the ads that a tree or a network puts in one leaf or cell."""
    present = pool.ads >= 0
    scores = np.column_stack([pool.scores[name][present] for name in learners.names])
    ranking = np.zeros(present.shape, np.float32)
    ranking[present] = learners.logits(learner, scores) + 1e-3 * scores.sum(axis=1)
    return ranking


def _chosen(judged: _Judged, kept: tuple[str, ...] = ()) -> tuple[str, Blend, Floats]:
    """The better ranker, and its ranking. The blend's comes from halves that it wasn't fitted on.

    A single score keeps the signals in `kept`: what a new member says they want must count.
    """
    first = np.arange(len(judged.relevant)) % 2 == 0
    ranking = np.zeros(judged.hits.shape, np.float32)
    halves = []
    for half in (first, ~first):
        other = judged.take(~half)
        halves.append(fit_blend(other.pool, other.hits, other.relevant))
        ranking[half] = halves[-1](judged.pool.take(half))
    singles = {
        name: judged.quality(s, _DEPTH)
        for name, s in judged.pool.scores.items()
        if name in SIGNALS and s.any()
    }
    best = max(singles, key=singles.__getitem__, default=BLEND)
    if judged.hits.any(axis=1).sum() >= FEWEST_TO_CHOOSE and singles[best] >= judged.quality(
        ranking, _DEPTH
    ):
        return best, Blend.single(best, kept), judged.pool.scores[best]
    # The mean of the halves' weights is as good as a third fit.
    return BLEND, Blend((halves[0].weights + halves[1].weights) / 2), ranking


def _learners(judged: _Judged, names: tuple[str, ...], seed: int) -> Learners | None:
    """Fitted on the candidates for which some score is not zero, as they are later used."""
    scores = [judged.pool.scores[name] for name in names]
    usable = np.flatnonzero((judged.pool.ads >= 0) & np.any(scores, axis=0))
    pairs = np.sort(np.random.default_rng(seed).permutation(usable)[:_MOST_PAIRS])
    clicked = judged.hits.ravel()[pairs]
    if clicked.all() or not clicked.any():
        return None
    return fit_learners(
        names, np.column_stack([each.ravel()[pairs] for each in scores]), clicked, seed
    )
