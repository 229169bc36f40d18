"""Trains on the past and tests on what follows, as a site's model is really used."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from wantads.core.arrays import Array, Mask, Rows
from wantads.core.kernels.top_k import NOTHING, top_k
from wantads.core.parallel import map_blocks
from wantads.core.times import UNDATED, format_time
from wantads.evaluation import plots
from wantads.evaluation.clicks.fold_plan import SkippedError
from wantads.evaluation.clicks.row_names import BEST, BUILT_IN, OTHERS, POPULAR, named, opening
from wantads.evaluation.clicks.study_data import ClickData, StudyOptions, own_scores
from wantads.evaluation.measures import Estimate, bootstrap_mean, format_figure
from wantads.evaluation.report import Row, Section
from wantads.recommending.click_log import ClickLog
from wantads.recommending.click_training import model_of, train_on
from wantads.recommending.rankers.candidate_pool import hits_in, ndcg
from wantads.recommending.recommendations import RecommendOptions, rank_ads
from wantads.recommending.scorers.score_kinds import block_size
from wantads.recommending.sparse_matrix import SparseMatrix
from wantads.recommending.training_options import LEARNERS, TrainOptions

_TESTED_FOR_EACH = 10  # times --members: a member costs far less here than in the folds
_FEWEST_MEMBERS = 10


@dataclass(frozen=True)
class Deployment:
    top: int
    split: str
    later: SparseMatrix  # the tested members' clicks on ads that are new to them
    is_new: Mask  # the tested members with no earlier click
    new_ads: Mask
    lists: dict[str, Rows]  # by method: member x place

    def sections(self) -> Iterator[Section]:
        rows = list(self._rows())
        yield Section(
            f"Deployment: the top {self.top}",
            f"Trained on {self.split}, and tested on the rest. A new member or ad had no earlier "
            "click. Intervals are 95%, over members. Coverage is the share of all ads that some "
            "tested member is given.",
            rows,
            partial(_plot, rows),
        )

    def verdict(self) -> Iterator[str]:
        yield " ".join(self._sentences())

    def _sentences(self) -> Iterator[str]:
        quality = {
            name: self._measures(ads, self.later)["ndcg"] for name, ads in self.lists.items()
        }
        first, second, *_ = sorted(quality, key=lambda name: -quality[name].mean())
        yield f"On later clicks, the leader is {named(first)}."
        own = [
            (name, BEST)
            for name in quality
            if name not in BUILT_IN and {name, BEST} != {first, second}
        ]
        for a, b in dict.fromkeys([(first, second), (BEST, POPULAR), *own]):
            if lead := bootstrap_mean(quality[a] - quality[b]):
                means = " against ".join(format_figure(quality[name].mean()) for name in (a, b))
                yield (
                    f"{opening(a)} {lead.verb} {named(b)}: nDCG@{self.top} is {means}, and the 95% "
                    f"interval of the gap is {format_figure(lead.low)} to {format_figure(lead.high)}."
                )

    def _rows(self) -> Iterator[Row]:
        everyone, anything = np.ones(len(self.is_new), bool), np.ones(len(self.new_ads), bool)
        groups = {
            "all": (everyone, anything),
            "established members": (~self.is_new, anything),
            "new members": (self.is_new, anything),
            "established ads": (everyone, ~self.new_ads),
            "new ads": (everyone, self.new_ads),
        }
        for group, (members, ads) in groups.items():
            if group != "all" and members.all() and ads.all():
                continue
            later = SparseMatrix.of(self.later.scaled(columns=ads).scipy)
            tested = np.flatnonzero(members & (later.counts > 0))
            for method, lists in self.lists.items() if len(tested) else ():
                found = self._measures(lists[tested], later.take(tested))
                row: Row = {"group": group, "members": len(tested), "method": method}
                row |= {name: bootstrap_mean(values) for name, values in found.items()}
                yield row | {"coverage": _coverage(lists[tested], ads)}

    def _measures(self, ads: Rows, later: SparseMatrix) -> dict[str, Array]:
        hits = hits_in(ads, later)
        found = hits.sum(axis=1)
        return {
            "ndcg": ndcg(hits, later.counts),
            "recall": found / later.counts,
            "hit_rate": 1.0 * (found > 0),
        }


def deployment_of(data: ClickData, options: StudyOptions) -> Deployment:
    past, split = _past(data)
    later = SparseMatrix.of((data.log.clicks.scipy - past.clicks.scipy) > 0)
    rows = np.flatnonzero(later.counts)
    if len(rows) < _FEWEST_MEMBERS or not len(past.clicks.values):
        raise SkippedError(
            f"The deployment protocol was skipped. It needs earlier clicks, and {_FEWEST_MEMBERS} "
            f"members who later click an ad that is new to them. The log has {len(rows)}."
        )
    most = _TESTED_FOR_EACH * options.members
    rows = np.sort(np.random.default_rng(options.seed).permutation(rows)[:most])

    def lists_of(name: str, method: Callable[[Rows], Rows]) -> Rows:
        size, label = block_size(len(data.ads)), f"Testing {name}"
        return np.vstack(map_blocks(lambda part: method(rows[part]), len(rows), size, label))

    lists = {name: lists_of(name, method) for name, method in _methods(data, past, options)}
    is_new, new_ads = past.clicks.counts[rows] == 0, past.clicks.column_sums() == 0
    return Deployment(options.top, split, later.take(rows), is_new, new_ads, lists)


def _past(data: ClickData) -> tuple[ClickLog, str]:
    log, times = data.log, data.log.click_events.times
    if data.later is not None:
        after = times[data.later & (times != UNDATED)]
        past = log.with_clicks(~data.later)
        # Later visits and posts are left out too, where the split is one in time.
        in_time = len(after) and after.min() >= times[~data.later].max(initial=UNDATED)
        return past.before(int(after.min()) + 1) if in_time else past, "the clicks table"
    if not log.dated:
        raise SkippedError(
            "The deployment protocol was skipped. It needs clicks with differing times, or a "
            "table named later-clicks beside them."
        )
    cut = int(np.quantile(times[times != UNDATED], 0.8, method="higher"))
    return log.before(cut), f"the clicks before {format_time(cut, 'UTC')} UTC"


def _methods(
    data: ClickData, past: ClickLog, options: StudyOptions
) -> Iterator[tuple[str, Callable[[Rows], Rows]]]:
    """Each gives some members' best ads among those that they haven't clicked."""
    everything, top = np.ones(len(data.ads), bool), options.top
    trained = train_on(past, TrainOptions(seed=options.seed))
    model = model_of(trained, data.members, data.ads, data.ads, everything, past.clicks, 0)

    def ranked(request: RecommendOptions, rows: Rows) -> Rows:
        return rank_ads(
            model, model.people.take(rows), past.clicks.take(rows), everything, request
        ).ads

    def alone(name: str, rows: Rows) -> Rows:
        """A member for whom it has nothing gets what is popular, as under the other methods."""
        scores, seen = model.scorers.scores(model.people.take(rows)), past.clicks.take(rows)
        found, usual = (scores[n].candidates(top, everything, seen)[0] for n in (name, POPULAR))
        return np.where(found[:, :1] >= 0, found, usual)

    def own(scorer: Callable[[Rows, Rows], Array], rows: Rows) -> Rows:
        seen = past.clicks.take(rows).scipy.toarray() > 0
        return top_k(np.where(seen, NOTHING, scorer(rows, np.arange(len(data.ads)))), top)[0]

    for name in (BEST, *data.filters, *(LEARNERS if model.rankers.learners else ())):
        yield name, partial(ranked, RecommendOptions(top, name))  # type: ignore[arg-type]
    for name in (*OTHERS, POPULAR):
        yield name, partial(alone, name)
    for name, scorer in options.scorers.items():
        yield name, partial(own, own_scores(name, scorer, past, data.members, data.ads))


def _coverage(lists: Rows, ads: Mask) -> Estimate:
    """By the jackknife, its variance is about the number of ads that just one member is given."""
    given = np.bincount(lists[lists >= 0], minlength=len(ads))[ads]
    share, margin = (
        float((given > 0).mean()),
        1.96 * float(np.sqrt((given == 1).sum())) / len(given),
    )
    return Estimate(share, max(share - margin, 0.0), min(share + margin, 1.0))


def _plot(rows: list[Row]) -> str:
    groups = [
        g for g in ("all", "new members", "new ads") if any(row["group"] == g for row in rows)
    ]
    return plots.bars(
        {f"nDCG, {g}": {r["method"]: r["ndcg"] for r in rows if r["group"] == g} for g in groups}
    )
