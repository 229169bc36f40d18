"""Section 4.1: who is tested, in which fold, on which hidden ads and over which windows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wantads.core.arrays import Mask, Rows
from wantads.core.times import now
from wantads.evaluation.clicks.study_data import ClickData, StudyOptions
from wantads.recommending.click_log import MONTH, ClickLog
from wantads.recommending.training_options import WINDOWS

FEWEST_CLICKS, FEWEST_MONTHS, FEWEST_ADS = 5, 4, 10
WHOLE_LOG = "all"
_MOST_CELLS = 100_000_000  # tested members x ads


class SkippedError(Exception):
    """A part of the study that the data doesn't allow. The message says why."""


@dataclass(frozen=True)
class Plan:
    windows: dict[str, ClickLog]  # the longest first
    folds: list[Rows]
    eligible: Rows
    ads: Rows  # those with a click, the first to be hidden last

    @property
    def longest(self) -> ClickLog:
        return next(iter(self.windows.values()))

    @property
    def visible(self) -> Rows:
        return self.ads[: len(self.ads) - len(self.ads) // 5]

    @property
    def hidden(self) -> Rows:
        return self.ads[len(self.visible) :]

    @property
    def inner(self) -> "Plan":
        """Section 4.2's split of the visible ads, again four fifths to one."""
        return Plan(self.windows, self.folds, self.eligible, self.visible)

    def seen(self, log: ClickLog, members: Rows) -> ClickLog:
        """Without these members' clicks on any but the visible ads."""
        events = log.click_events
        return log.with_clicks(
            ~np.isin(events.members, members) | np.isin(events.targets, self.visible)
        )

    def truth(self, members: Rows) -> tuple[Mask, Mask]:
        """Their clicks on the hidden ads, and which of those ads they are judged on.

        An ad that only this fold clicked is known just by the clicks that are to be predicted.
        Judging on it would reward whatever favours the least clicked.
        """
        clicks = self.longest.clicks
        own = clicks.take(members).scipy[:, self.hidden].toarray() > 0
        return own, clicks.column_sums()[self.hidden] > own.sum(axis=0)


def plan_for(data: ClickData, options: StudyOptions) -> Plan:
    log, rng, needed = data.log, np.random.default_rng(options.seed), 2 * options.folds
    windows = dict(_windows(log)) if log.dated else {}
    if len(windows) < 2 or len(_eligible(data, next(iter(windows.values())))) < needed:
        windows = {WHOLE_LOG: log}
    longest = next(iter(windows.values()))
    eligible, order = _eligible(data, longest), rng.permutation(len(log.ad_texts))
    if log.dated:  # an ad is as old as its first click
        firsts = np.full(len(order), np.iinfo(np.int64).max)
        np.minimum.at(firsts, log.click_events.targets, log.click_events.times)
        order = order[np.argsort(firsts[order], kind="stable")]
    ads = order[longest.clicks.column_sums()[order] > 0]
    if len(eligible) < needed or len(ads) < FEWEST_ADS:
        raise SkippedError(
            f"The paper's protocol was skipped. {options.folds} folds need {needed} members with "
            f"{FEWEST_CLICKS} clicks or more and {FEWEST_MONTHS} months of membership, and "
            f"{FEWEST_ADS} clicked ads. The log has {len(eligible):,} and {len(ads):,}."
        )
    tested = rng.permutation(eligible)[: max(min(options.members, _MOST_CELLS // len(ads)), needed)]
    return Plan(windows, np.array_split(tested, options.folds), eligible, ads)


def _windows(log: ClickLog) -> Iterator[tuple[str, ClickLog]]:
    """A window that holds the same clicks as the one before would only inflate the tests' N."""
    size = -1
    for name, months in WINDOWS.items():
        window = log.last_months(months)
        if len(window.click_events.times) != size:
            yield name, window
        size = len(window.click_events.times)


def _eligible(data: ClickData, log: ClickLog) -> Rows:
    end = int(data.log.click_events.times.max()) if data.log.dated else now()
    settled = data.joined <= end - FEWEST_MONTHS * MONTH
    return np.flatnonzero((log.clicks.counts >= FEWEST_CLICKS) & settled)
