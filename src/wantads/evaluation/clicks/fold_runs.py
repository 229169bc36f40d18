"""Runs the paper's protocol over its folds and windows, and keeps each member's measures."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

import numpy as np

from wantads.core.arrays import Array, Mask
from wantads.core.parallel import map_blocks
from wantads.evaluation.clicks.click_measures import MEASURES, measured
from wantads.evaluation.clicks.fold_plan import Plan
from wantads.evaluation.clicks.folds import Predictions, Study
from wantads.evaluation.clicks.study_data import ClickData, StudyOptions
from wantads.recommending.click_log import MemberTraits
from wantads.recommending.click_training import texts_of, tuned_rankers
from wantads.recommending.scorers.content_filtering import TfIdf
from wantads.recommending.training_options import Chinese, TrainOptions
from wantads.text.tokenizer import HAN

Key = tuple[str, ...]  # a window, a table's name, and a row's


@dataclass(frozen=True)
class Results:
    plan: Plan
    filters: tuple[str, ...]
    by_fold: dict[Key, list[Array]]  # measure x member

    def values(self, key: Key, measure: str) -> Array:
        return np.concatenate([fold[MEASURES.index(measure)] for fold in self.by_fold[key]])

    def rows(self, table: str) -> list[Key]:
        return [key for key in self.by_fold if key[1] == table]


def study_of(data: ClickData, plan: Plan, options: StudyOptions) -> Study:
    """The default's ranker is fitted once, so every tested member's hidden clicks are kept out."""
    log = data.log
    texts = texts_of(log)
    is_chinese = 2 * sum(bool(HAN.search(text)) for text in log.ad_texts) > sum(
        map(bool, log.ad_texts)
    )
    units = {
        name: TfIdf.fit(log.ad_texts, name, log.member_count)
        for name in get_args(Chinese)
        if is_chinese
    }
    blind = plan.seen(plan.longest, np.concatenate(plan.folds))
    blind = blind.with_clicks(np.isin(blind.click_events.targets, plan.visible))
    tuning, rankers = tuned_rankers(blind, texts, TrainOptions(seed=options.seed))
    # Members' details go to the folds as they are, which spares a remote worker the encoder.
    details = partial(_always, log.people)
    plan = replace(
        plan, windows={k: replace(w, people_at=details) for k, w in plan.windows.items()}
    )
    ids = data.members, data.ads
    return Study(
        plan, data.filters, texts, units, tuning, rankers, options.scorers, ids, options.seed
    )


def run(study: Study) -> Results:
    plan = study.plan
    tasks = [(window, fold) for window in plan.windows for fold in plan.folds]

    def one(part: slice) -> dict[Key, Array]:
        window, members = tasks[part.start]
        found = _measured(window, study.predictions(window, members), *plan.truth(members))
        if plan.windows[window] is plan.longest:
            found |= _measured(window, study.inner_predictions(members), *plan.inner.truth(members))
        return found

    by_fold = defaultdict(list)
    for found in map_blocks(one, len(tasks), 1, "Testing folds", remote=True):
        for key, measures in found.items():
            by_fold[key].append(measures)
    return Results(plan, study.filters, dict(by_fold))


def _measured(window: str, predictions: Predictions, truth: Mask, judged: Mask) -> dict[Key, Array]:
    return {
        (window, *key): measured(truth[: len(scores), judged], scores[:, judged], clicks[:, judged])
        for key, (scores, clicks) in predictions
    }


def _always(details: dict[int, MemberTraits], _: int | None) -> dict[int, MemberTraits]:
    return details
