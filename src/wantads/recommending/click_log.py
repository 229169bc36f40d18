"""What a click model learns from, with members and ads as rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows
from wantads.core.errors import InputError
from wantads.core.times import DAY, UNDATED
from wantads.recommending.sparse_matrix import SparseMatrix

MONTH = 2_629_800_000_000  # microseconds


class Interactions(NamedTuple):
    """Clicks or visits, as columns: who, on which ad or to which member, when, and how often."""

    members: Rows
    targets: Rows
    times: Rows
    counts: Array

    def where(self, kept: Mask) -> "Interactions":
        """Return those for which `kept` is true."""
        return Interactions._make(column[kept] for column in self)


class MemberTraits(NamedTuple):
    """What is known of a member apart from clicks and visits.

    Attributes:
        stated: The interests that they stated.
        attributes: Their details, such as age and city.
        wishes: One vector for their stated interests and what their posts want and like.
    """

    stated: str = ""
    attributes: dict[str, str] | None = None
    wishes: Floats | None = None


@dataclass(frozen=True)
class ClickLog:
    """The clicks and visits that may feed a model, with the ads' text and the members' traits.

    Attributes:
        ad_vectors: Each ad's embedding, which is zero for an ad without text.
        people_at: Gives the members' traits by row, as they were at a time, or now for None.
        until: The time at which the log was cut off, if it was.
        language: The language of most ads.
    """

    member_count: int
    ad_texts: Sequence[str]
    ad_vectors: Floats
    click_events: Interactions
    visit_events: Interactions
    people_at: Callable[[int | None], dict[int, MemberTraits]]
    until: int | None = None
    language: str = "en"

    @cached_property
    def clicks(self) -> SparseMatrix:
        """Member x ad: 1 where the member clicked the ad, however often."""
        counted = self._matrix(self.click_events, self.click_events.counts, len(self.ad_texts))
        return counted.with_values(np.ones(len(counted.values)))

    @cached_property
    def visits(self) -> SparseMatrix:
        """Member x member: how often the first visited the second."""
        return self._matrix(self.visit_events, self.visit_events.counts, self.member_count)

    @cached_property
    def traits(self) -> dict[int, MemberTraits]:
        """The members' traits by row, as they were at the end of the log."""
        return self.people_at(self.until)

    @cached_property
    def known_times(self) -> Rows:
        """The times of the clicks that have one."""
        return np.extract(self.click_events.times != UNDATED, self.click_events.times)

    @cached_property
    def dated(self) -> bool:
        """Whether most clicks have a time, and not all the same one."""
        times = self.known_times
        return bool(2 * len(times) > len(self.click_events.times) and np.ptp(times))

    def recent_clicks(self, half_life_days: float) -> SparseMatrix:
        """Return `clicks`, halved for every `half_life_days` before the newest, and at most 1."""
        times = self.click_events.times
        weights = 0.5 ** np.minimum((times.max(initial=0) - times) / DAY / half_life_days, 60)
        faded = self._matrix(self.click_events, weights, len(self.ad_texts))
        return faded.with_values(np.minimum(faded.values, 1))

    def clicks_missing_from(self, other: "ClickLog") -> SparseMatrix:
        """Return `clicks` without the pairs of member and ad that `other` has too."""
        return SparseMatrix.of((self.clicks.scipy - other.clicks.scipy) > 0)

    def with_clicks(self, kept: Mask) -> Self:
        """Return the log with only the click events for which `kept` is true."""
        return replace(self, click_events=self.click_events.where(kept))

    def before(self, time: int) -> Self:
        """Return the log as it was just before `time`."""
        visits = self.visit_events.where(self.visit_events.times < time)
        earlier = self.with_clicks(self.click_events.times < time)
        return replace(earlier, visit_events=visits, until=time)

    def last_months(self, months: float) -> Self:
        """Return a time window (section 4.1) of `months`, counted back from the newest click.

        Friendships, which are visits without a time, stay. If no click has a time, this raises
        `InputError`.
        """
        if not len(self.known_times):
            raise InputError("A time window needs times. Import clicks that have a time column.")
        start = max(int(self.known_times.max()) - int(months * MONTH), UNDATED + 1)
        visit_times = self.visit_events.times
        visits = self.visit_events.where((visit_times >= start) | (visit_times == UNDATED))
        return replace(self.with_clicks(self.click_events.times >= start), visit_events=visits)

    def _matrix(self, events: Interactions, values: Array, width: int) -> SparseMatrix:
        shape = self.member_count, width
        return SparseMatrix.of_entries(events.members, events.targets, values, shape)
