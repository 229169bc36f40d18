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

MONTH = 2_629_800_000_000


class Events(NamedTuple):
    """Clicks or visits: who, on what or whom, when, and how often."""

    members: Rows
    targets: Rows
    times: Rows
    counts: Array

    def where(self, kept: Mask) -> "Events":
        return Events(*(column[kept] for column in self))


class MemberTraits(NamedTuple):
    """What is known of a member apart from clicks and visits."""

    stated: str = ""
    attributes: dict[str, str] | None = None
    wishes: Floats | None = None  # stated interests and their posts' wants and likes, as a vector


@dataclass(frozen=True)
class ClickLog:
    member_count: int
    ad_texts: Sequence[str]
    ad_vectors: Floats  # zero for an ad without text
    click_events: Events  # only those that may feed a model
    visit_events: Events
    people_at: Callable[[int | None], dict[int, MemberTraits]]  # as they were at a time, or are now
    until: int | None = None

    @cached_property
    def clicks(self) -> SparseMatrix:
        counted = self._matrix(self.click_events, self.click_events.counts, len(self.ad_texts))
        return counted.with_values(np.ones(len(counted.values)))

    @cached_property
    def visits(self) -> SparseMatrix:
        return self._matrix(self.visit_events, self.visit_events.counts, self.member_count)

    @cached_property
    def people(self) -> dict[int, MemberTraits]:
        return self.people_at(self.until)

    @cached_property
    def dated(self) -> bool:
        """Whether most clicks have a time, and not all the same one."""
        times = self.click_events.times[self.click_events.times != UNDATED]
        return bool(2 * len(times) > len(self.click_events.times) and times.min() < times.max())

    def recent_clicks(self, half_life_days: float) -> SparseMatrix:
        """Clicks that fade with their age at the newest click. A repeated one counts once."""
        times = self.click_events.times
        weights = 0.5 ** np.minimum((times.max(initial=0) - times) / DAY / half_life_days, 60)
        faded = self._matrix(self.click_events, weights, len(self.ad_texts))
        return faded.with_values(np.minimum(faded.values, 1))

    def with_clicks(self, kept: Mask) -> Self:
        return replace(self, click_events=self.click_events.where(kept))

    def before(self, time: int) -> Self:
        visits = self.visit_events.where(self.visit_events.times < time)
        return replace(
            self.with_clicks(self.click_events.times < time), visit_events=visits, until=time
        )

    def last_months(self, months: float) -> Self:
        """A time window (section 4.1), counted back from the newest click. Friendships stay."""
        times, visited = self.click_events.times, self.visit_events.times
        if not (times != UNDATED).any():
            raise InputError("A time window needs times. Import clicks that have a time column.")
        start = max(int(times.max()) - int(months * MONTH), UNDATED + 1)
        visits = self.visit_events.where((visited >= start) | (visited == UNDATED))
        return replace(self.with_clicks(times >= start), visit_events=visits)

    def _matrix(self, events: Events, values: Array, width: int) -> SparseMatrix:
        return SparseMatrix.of_entries(
            events.members, events.targets, values, (self.member_count, width)
        )
