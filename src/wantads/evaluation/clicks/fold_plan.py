"""Section 4.1: who is tested, in which fold, on which hidden ads and over which windows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wantads.core.arrays import Mask, Rows
from wantads.core.times import now
from wantads.evaluation.clicks.study_data import ClickData, SkippedError, StudyOptions
from wantads.recommending.click_log import MONTH, ClickLog
from wantads.recommending.training_options import WINDOWS

FEWEST_CLICKS, FEWEST_MONTHS, FEWEST_ADS = 5, 4, 10
WHOLE_LOG = "all"
_MOST_CELLS = 100_000_000  # tested members x ads


@dataclass(frozen=True)
class FoldPlan:
    """The design of the paper's protocol for one log.

    Attributes:
        windows: The log in each time window, the longest first.
        folds: The tested members of each fold.
        eligible: The members with enough clicks and a long enough membership.
        ads: The ads that have a click, the oldest first, or in random order without times.
    """

    windows: dict[str, ClickLog]
    folds: list[Rows]
    eligible: Rows
    ads: Rows

    @property
    def longest(self) -> ClickLog:
        """The log in the longest window."""
        return next(iter(self.windows.values()))

    @property
    def visible(self) -> Rows:
        """The first four fifths of `ads`, on which a tested member's clicks may be used."""
        return self.ads[: len(self.ads) - len(self.ads) // 5]

    @property
    def hidden(self) -> Rows:
        """The last fifth of `ads`, on which their clicks are to be predicted."""
        return self.ads[len(self.visible) :]

    @property
    def inner(self) -> Self:
        """Section 4.2's split of the visible ads, again four fifths to one."""
        return replace(self, ads=self.visible)

    def hide_clicks(self, log: ClickLog, members: Rows) -> ClickLog:
        """Return `log` without the clicks of `members` on any but the visible ads."""
        events = log.click_events
        is_tested = np.isin(events.members, members)
        return log.with_clicks(~is_tested | np.isin(events.targets, self.visible))

    def truth(self, members: Rows) -> tuple[Mask, Mask]:
        """Return the clicks of `members` on the hidden ads, and which of those ads are judged.

        An ad that only this fold clicked is known just by the clicks that are to be predicted.
        Judging on it would reward whatever favours the least clicked.
        """
        clicks = self.longest.clicks
        clicked = clicks.take(members).scipy[:, self.hidden].toarray() > 0
        return clicked, clicks.column_sums()[self.hidden] > clicked.sum(axis=0)


def plan_folds(data: ClickData, options: StudyOptions) -> FoldPlan:
    """Plan the folds for `data`. This raises `SkippedError` if it has too few members or ads."""
    log, needed = data.log, 2 * options.folds
    rng = np.random.default_rng(options.seed)
    windows = dict(_distinct_windows(log)) if log.dated else {}
    if len(windows) < 2 or len(_eligible_members(data, windows["long"])) < needed:
        windows = {WHOLE_LOG: log}
    longest = next(iter(windows.values()))
    eligible = _eligible_members(data, longest)
    order = rng.permutation(len(log.ad_texts))
    if log.dated:  # an ad is as old as its first click
        first_clicks = np.full(len(order), np.iinfo(np.int64).max)
        np.minimum.at(first_clicks, log.click_events.targets, log.click_events.times)
        order = order[np.argsort(first_clicks[order], kind="stable")]
    ads = order[longest.clicks.column_sums()[order] > 0]
    if len(eligible) < needed or len(ads) < FEWEST_ADS:
        raise SkippedError(
            f"The paper's protocol was skipped. {options.folds} folds need {needed} members with "
            f"{FEWEST_CLICKS} clicks or more and {FEWEST_MONTHS} months of membership, and "
            f"{FEWEST_ADS} clicked ads. The log has {len(eligible):,} and {len(ads):,}."
        )
    tested = rng.permutation(eligible)[: max(min(options.members, _MOST_CELLS // len(ads)), needed)]
    return FoldPlan(windows, np.array_split(tested, options.folds), eligible, ads)


def _distinct_windows(log: ClickLog) -> Iterator[tuple[str, ClickLog]]:
    """A window that holds the same clicks as the one before would only inflate the tests' N."""
    size = -1
    for name, months in WINDOWS.items():
        window = log.last_months(months)
        if len(window.click_events.times) != size:
            yield name, window
        size = len(window.click_events.times)


def _eligible_members(data: ClickData, log: ClickLog) -> Rows:
    end = int(data.log.known_times.max()) if data.log.dated else now()
    joined_early = data.joined <= end - FEWEST_MONTHS * MONTH
    return np.flatnonzero((log.clicks.counts >= FEWEST_CLICKS) & joined_early)
