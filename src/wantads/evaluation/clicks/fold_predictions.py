"""Every prediction of the paper's protocol for one fold, from a log without its hidden clicks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from wantads.core.arrays import Array, Mask, Rows, softmax
from wantads.evaluation.clicks.fold_plan import FoldPlan
from wantads.evaluation.clicks.member_learners import MemberCases
from wantads.evaluation.clicks.row_names import NEVER, POPULAR
from wantads.evaluation.clicks.study_data import StudyOptions, fit_own_scorer
from wantads.recommending.click_log import ClickLog
from wantads.recommending.click_methods import BEST, CLICK_METHODS, LEARNERS
from wantads.recommending.rankers.candidate_pool import CandidatePool
from wantads.recommending.rankers.ranker_selection import Rankers
from wantads.recommending.scorers.click_thresholds import predicts_click, thresholds
from wantads.recommending.scorers.content_filtering import AdContent, TfIdf
from wantads.recommending.scorers.latent_factors import LatentSettings, fit_latent_factors
from wantads.recommending.scorers.neighbour_search import equal_votes
from wantads.recommending.scorers.paper_neighbours import find_neighbours
from wantads.recommending.scorers.score_kinds import Scores, SparseScores
from wantads.recommending.scorers.scorer_set import fit_scorers
from wantads.recommending.sparse_matrix import SparseMatrix
from wantads.recommending.training_options import ThresholdRule, TrainOptions

SAMPLED_MEMBERS = 30  # of each fold for Figure 3, which fits 48 models for each member
_SWEEP = (5, 10, 15, 20, 30, 40, 50, 80)  # the numbers of neighbours that the paper tried
_COMBINATIONS = "cbf+cf cbf+sf cf+sf cbf+cf+sf cbcf+sfcf cf+cbcf+sfcf".split()  # of Figure 3
_DEFAULTS = TrainOptions()


class RowKey(NamedTuple):
    """Names a row of results: its `table`, its `method`, and the `setting` that was varied."""

    table: str
    method: str
    setting: str | int = ""


class Prediction(NamedTuple):
    """A method's `scores`, and the `clicks` that it predicts. Both are member x hidden ad."""

    scores: Array
    clicks: Mask


Predictions = Iterator[tuple[RowKey, Prediction]]


def feature_sets(filters: Sequence[str]) -> list[str]:
    """Return the sets of scores that can be made from `filters`, such as "cbf+sf", all last."""
    possible = [names for names in _COMBINATIONS if set(names.split("+")) <= set(filters)]
    return list(dict.fromkeys([*filters, *possible, "+".join(filters)]))


class FoldFilters:
    """The paper's filters for the `members` of a fold, fitted on `log` less their hidden clicks.

    Neighbours are eligible members outside the fold, compared on the visible ads alone.
    Otherwise the nearest would be those who have no hidden click to vote with. `options` sets
    the most neighbours that `scores` can be asked for.
    """

    def __init__(
        self,
        plan: FoldPlan,
        log: ClickLog,
        members: Rows,
        tf_idf: TfIdf,
        options: TrainOptions = _DEFAULTS,
    ) -> None:
        self.log = plan.hide_clicks(log, members)
        self.clicks = self.log.clicks.take(members)
        self._hidden = np.tile(plan.hidden, (len(members), 1))
        everyone = np.arange(log.member_count)
        compared = plan.hide_clicks(log, everyone)
        voters = np.isin(everyone, np.setdiff1d(plan.eligible, members))
        voters &= compared.clicks.counts > 0
        unstated = SparseMatrix.empty(log.member_count, len(tf_idf.terms))
        self._neighbours = find_neighbours(compared, members, tf_idf, unstated, options, voters)
        self._cbf = tf_idf.cbf(self.clicks)

    def scores(self, name: str, k: int | None = None) -> Scores:
        """Return the scores of the filter `name`, with `k` neighbours or else its usual number."""
        if name not in self._neighbours:
            return self._cbf
        neighbours = self._neighbours[name]
        k = k or getattr(_DEFAULTS, CLICK_METHODS[name].k_option)
        # With equal keys the first entries win, and those are the nearest.
        nearest = neighbours.strongest(k, keys=np.zeros(len(neighbours.values)))
        return SparseScores(equal_votes(nearest), self.log.clicks)

    def predict(self, scores: Scores, rule: str = "mean") -> Prediction:
        """Predict a click on each hidden ad whose score is above the threshold under `rule`."""
        values = scores.score(self._hidden)
        return Prediction(values, predicts_click(values, thresholds(scores, self.clicks, rule)))


@dataclass(frozen=True)
class FoldPredictor:
    """Predicts the hidden clicks of any fold. Nothing in it was fitted on a hidden click.

    Attributes:
        filters: The filters that the data allows.
        tokenizations: For Chinese ads, the terms' weights under each way to split the text.
        settings: The default's tuned settings of ALS and EASE.
    """

    plan: FoldPlan
    filters: tuple[str, ...]
    content: AdContent
    tokenizations: Mapping[str, TfIdf]
    settings: LatentSettings
    rankers: Rankers
    options: StudyOptions
    member_ids: Sequence[str]
    ad_ids: Sequence[str]

    def predictions(self, window: str, members: Rows) -> Predictions:
        """Yield each row's prediction for `members`. Only the longest `window` varies settings."""
        plan, log = self.plan, self.plan.windows[window]
        is_longest = log is plan.longest
        options = TrainOptions(cf_k=max(_SWEEP), boosted_k=max(_SWEEP)) if is_longest else _DEFAULTS
        filters = FoldFilters(plan, log, members, self.content.tf_idf, options)
        scores = {name: filters.scores(name) for name in self.filters}
        for name in scores:
            yield RowKey("methods", name), filters.predict(scores[name])
        cases = MemberCases.of(scores, filters.clicks, plan.visible, plan.hidden)
        yield from self._by_learners(cases, is_longest)
        for name, prediction in self._by_other_methods(filters.log, members):
            yield RowKey("methods", name), prediction
        if is_longest:
            yield from self._by_settings(filters)

    def inner_predictions(self, members: Rows) -> Predictions:
        """Yield each filter's prediction for `members` under each rule, on the inner split."""
        filters = FoldFilters(self.plan.inner, self.plan.longest, members, self.content.tf_idf)
        for name in self.filters:
            scores = filters.scores(name)
            for rule in get_args(ThresholdRule):
                yield RowKey("rules", name, rule), filters.predict(scores, rule)

    def _by_learners(self, cases: MemberCases, with_figure_3: bool) -> Predictions:
        def predict(learner: str, feature_set: str, members: int | None = None) -> Prediction:
            logits = cases.logits(learner, feature_set.split("+"), members)
            return Prediction(logits, logits > 0)

        sets = feature_sets(self.filters)
        for names in sets:
            yield RowKey("sets", names), predict("lr", names)
        for learner in LEARNERS:
            yield RowKey("methods", learner), predict(learner, "+".join(self.filters))
            if with_figure_3:
                for names in sets:
                    key = RowKey("figure 3", learner, names)
                    yield key, predict(learner, names, SAMPLED_MEMBERS)

    def _by_settings(self, filters: FoldFilters) -> Predictions:
        for name in self.filters:
            if CLICK_METHODS[name].k_option:
                for k in _SWEEP:
                    yield RowKey("sweep", name, k), filters.predict(filters.scores(name, k))
        for units, tf_idf in self.tokenizations.items():
            yield RowKey("units", "cbf", units), filters.predict(tf_idf.cbf(filters.clicks))

    def _by_other_methods(self, log: ClickLog, members: Rows) -> Iterator[tuple[str, Prediction]]:
        hidden, clicks = self.plan.hidden, log.clicks.take(members)
        zeros = np.zeros((len(members), len(hidden)))
        yield NEVER, Prediction(zeros, zeros > 0)
        popularity = log.clicks.column_sums()
        other_members = np.count_nonzero(log.clicks.counts) - np.count_nonzero(clicks.counts)
        rates = zeros + popularity[hidden] / max(other_members, 1)
        yield POPULAR, Prediction(rates, rates > 0.5)
        # The blend gives each ad's share of a member's hidden clicks. Their number is taken to be
        # in proportion to the visible ones, as it is for everyone else. An expected count above
        # log 2 makes a click more likely than not.
        blended = self._blended_scores(log, members)
        others_visible = popularity[self.plan.visible].sum() - clicks.counts.sum()
        expected = clicks.counts * popularity[hidden].sum() / max(others_visible, 1)
        yield BEST, Prediction(blended, expected[:, None] * softmax(blended) > np.log(2))
        for name, scorer in self.options.scorers.items():
            scores = fit_own_scorer(name, scorer, log, self.member_ids, self.ad_ids)(members)
            means = (scores * clicks.scipy.toarray()).sum(axis=1) / np.maximum(clicks.counts, 1)
            yield name, Prediction(scores[:, hidden], predicts_click(scores[:, hidden], means))

    def _blended_scores(self, log: ClickLog, members: Rows) -> Array:
        latent = fit_latent_factors(log.clicks, members, self.settings, self.options.seed)
        scorers, rows = fit_scorers(log, members, self.content, latent, _DEFAULTS)
        pool = CandidatePool.of(np.tile(self.plan.hidden, (len(members), 1)), scorers.scores(rows))
        has_clicks = rows.clicks.counts[:, None] > 0
        return np.where(has_clicks, self.rankers.warm(pool), self.rankers.cold(pool))
