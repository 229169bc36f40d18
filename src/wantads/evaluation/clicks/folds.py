"""Every prediction of the paper's protocol for one fold, from a log without its hidden clicks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from wantads.core.arrays import Array, Mask, Rows, softmax
from wantads.evaluation.clicks.fold_plan import Plan
from wantads.evaluation.clicks.member_learners import Cases
from wantads.evaluation.clicks.row_names import BEST, NEVER, POPULAR
from wantads.evaluation.clicks.study_data import OwnScorer, own_scores
from wantads.recommending.click_log import ClickLog
from wantads.recommending.click_training import latent_of
from wantads.recommending.rankers.candidate_pool import Pool
from wantads.recommending.rankers.ranker_selection import Rankers
from wantads.recommending.scorers.click_thresholds import predicts_click, thresholds
from wantads.recommending.scorers.content_filtering import Embeddings, TfIdf
from wantads.recommending.scorers.neighbour_search import equal_votes
from wantads.recommending.scorers.score_kinds import Scores, SparseScores
from wantads.recommending.scorers.scorer_set import Tuning, fit_scorers, papers_neighbours
from wantads.recommending.sparse_matrix import SparseMatrix
from wantads.recommending.training_options import LEARNERS, ThresholdRule, TrainOptions

SWEEP = (5, 10, 15, 20, 30, 40, 50, 80)
COMBINATIONS = "cbf+cf cbf+sf cf+sf cbf+cf+sf cbcf+sfcf cf+cbcf+sfcf".split()
SAMPLED = 30  # members a fold for Figure 3, which fits 48 models for each
_PAPERS = TrainOptions()


class Prediction(NamedTuple):
    """Member x hidden ad."""

    scores: Array
    clicks: Mask


Predictions = Iterator[tuple[tuple[str, ...], Prediction]]  # under a table's name and a row's


def feature_sets(filters: Sequence[str]) -> list[str]:
    possible = [each for each in COMBINATIONS if set(each.split("+")) <= set(filters)]
    return list(dict.fromkeys([*filters, *possible, "+".join(filters)]))


class Filters:
    """The paper's five scores for the members of a fold."""

    def __init__(
        self,
        plan: Plan,
        log: ClickLog,
        members: Rows,
        tf_idf: TfIdf,
        names: Sequence[str],
        most: int | None = None,
    ) -> None:
        """With `most`, up to that many neighbours can be asked for later.

        Neighbours are eligible members outside the fold, compared on the visible ads alone.
        Otherwise the nearest would be those who have no hidden click to vote with.
        """
        self.log, self._names = plan.seen(log, members), names
        self.clicks = self.log.clicks.take(members)
        compared = plan.seen(log, np.arange(log.member_count))
        voters = np.zeros(log.member_count, bool)
        voters[np.setdiff1d(plan.eligible, members)] = True
        voters &= compared.clicks.counts > 0
        unstated = SparseMatrix.empty(log.member_count, len(tf_idf.terms))
        options = TrainOptions(cf_k=most, boosted_k=most) if most else _PAPERS
        self._neighbours = papers_neighbours(compared, members, tf_idf, unstated, options, voters)
        self._cbf = tf_idf.cbf(self.clicks, unstated.take(members))

    def scores(self, k: int | None = None) -> dict[str, Scores]:
        return {name: self._cbf if name == "cbf" else self._votes(name, k) for name in self._names}

    def _votes(self, name: str, k: int | None) -> Scores:
        usual = {"cf": _PAPERS.cf_k, "sf": _PAPERS.sf_k}.get(name, _PAPERS.boosted_k)
        found = self._neighbours[name]
        nearest = found.strongest(k or usual, np.zeros(len(found.values)))
        return SparseScores(equal_votes(nearest), self.log.clicks)


def by_threshold(scores: Scores, clicks: SparseMatrix, ads: Rows, rule: str = "mean") -> Prediction:
    found = scores.score(np.tile(ads, (len(clicks), 1)))
    return Prediction(found, predicts_click(found, thresholds(scores, clicks, rule)))


@dataclass(frozen=True)
class Study:
    """What the folds share. Nothing in it was fitted on a tested member's hidden clicks."""

    plan: Plan
    filters: tuple[str, ...]
    texts: tuple[TfIdf, Embeddings]
    tokenizations: Mapping[str, TfIdf]
    tuning: Tuning
    rankers: Rankers
    scorers: Mapping[str, OwnScorer]
    ids: tuple[Sequence[str], Sequence[str]]  # of members and ads
    seed: int

    def predictions(self, window: str, members: Rows) -> Predictions:
        plan, whole = self.plan, self.plan.windows[window]
        is_first = whole is plan.longest
        most = max(SWEEP) if is_first else None
        filters = Filters(plan, whole, members, self.texts[0], self.filters, most)
        scores = filters.scores()
        for name, each in scores.items():
            yield ("methods", name), by_threshold(each, filters.clicks, plan.hidden)
        yield from self._learned(
            Cases.of(scores, filters.clicks, plan.visible, plan.hidden), is_first
        )
        yield from self._others(filters.log, members)
        if is_first:
            yield from self._settings(filters)

    def inner_predictions(self, members: Rows) -> Predictions:
        inner = self.plan.inner
        filters = Filters(inner, inner.longest, members, self.texts[0], self.filters)
        for name, scores in filters.scores().items():
            for rule in get_args(ThresholdRule):
                yield (
                    ("rules", name, rule),
                    by_threshold(scores, filters.clicks, inner.hidden, rule),
                )

    def _learned(self, cases: Cases, is_first: bool) -> Predictions:
        def predicted(learner: str, names: Sequence[str], members: int | None = None) -> Prediction:
            logits = cases.logits(learner, names, members)
            return Prediction(logits, logits > 0)

        for learner in LEARNERS:
            yield ("methods", learner), predicted(learner, self.filters)
        for names in feature_sets(self.filters):
            yield ("sets", names), predicted("lr", names.split("+"))
            for learner in LEARNERS if is_first else ():
                yield ("figure 3", learner, names), predicted(learner, names.split("+"), SAMPLED)

    def _settings(self, filters: Filters) -> Predictions:
        clicks, hidden = filters.clicks, self.plan.hidden
        for k in SWEEP:
            for name, scores in filters.scores(k).items():
                if name != "cbf":
                    yield ("sweep", name, str(k)), by_threshold(scores, clicks, hidden)
        for units, tf_idf in self.tokenizations.items():
            scores = tf_idf.cbf(clicks, SparseMatrix.empty(len(clicks), len(tf_idf.terms)))
            yield ("units", units), by_threshold(scores, clicks, hidden)

    def _others(self, log: ClickLog, members: Rows) -> Predictions:
        hidden, clicks = self.plan.hidden, log.clicks.take(members)
        nothing = np.zeros((len(members), len(hidden)))
        yield ("methods", NEVER), Prediction(nothing, nothing > 0)
        popularity = log.clicks.column_sums()
        others = np.count_nonzero(log.clicks.counts) - np.count_nonzero(clicks.counts)
        rates = nothing + popularity[hidden] / max(others, 1)
        yield ("methods", POPULAR), Prediction(rates, rates > 0.5)
        ranking = self._best(log, members)
        # The blend gives each ad's share of a member's clicks. How many they make is in
        # proportion to their visible ones, as it is for everyone else.
        visible = popularity[self.plan.visible].sum() - clicks.counts.sum()
        expected = clicks.counts * popularity[hidden].sum() / max(visible, 1)
        yield (
            ("methods", BEST),
            Prediction(ranking, expected[:, None] * softmax(ranking) > np.log(2)),
        )
        for name, scorer in self.scorers.items():
            found = own_scores(name, scorer, log, *self.ids)(members, np.arange(clicks.width))
            usual = (found * (clicks.scipy.toarray() > 0)).sum(axis=1) / np.maximum(
                clicks.counts, 1
            )
            yield (
                ("methods", name),
                Prediction(found[:, hidden], predicts_click(found[:, hidden], usual)),
            )

    def _best(self, log: ClickLog, members: Rows) -> Array:
        latent = latent_of(log.clicks, members, self.tuning, self.seed)
        scorers, people = fit_scorers(log, members, self.texts, latent, _PAPERS)
        ads = np.tile(self.plan.hidden, (len(members), 1))
        pool = Pool(ads, {name: each.score(ads) for name, each in scorers.scores(people).items()})
        has_clicks = people.clicks.counts[:, None] > 0
        return np.where(has_clicks, self.rankers.warm(pool), self.rankers.cold(pool))
