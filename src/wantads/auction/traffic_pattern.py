"""When a site's readers come, by the hour and the weekday, so that pacing can follow them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import mean
from typing import Self

from wantads.core.times import DAY, HOUR, Day, day_at

DAYS_LEARNED_FROM = 28
_SLOTS_TO_TELL = 200
# Until a site's hours are known, nothing is left for the evening, in case it is quiet.
_UNKNOWN_HOURS = (1.0,) * 18 + (0.0,) * 6
_WEEKEND = frozenset({5, 6})
_LATEST = 250_000_000_000 * 1_000_000  # in the year 9892; calendars end soon after


def hour_of(moment: int, day: Day) -> int:
    """Return the hour of a `day` that `moment` falls in. A 25th hour counts as the 24th."""
    return min((moment - day.start) // HOUR, 23)


@dataclass(frozen=True)
class TrafficPattern:
    """The relative traffic of each hour and each weekday. The default is for a new site.

    Attributes:
        weekdays: Monday comes first.
        unseen_weekend: Saturday (5) and Sunday (6), until the site has been through them.
    """

    zone: str = "UTC"
    hours: Sequence[float] = _UNKNOWN_HOURS
    weekdays: Sequence[float] = (1.0,) * 7
    unseen_weekend: frozenset[int] = _WEEKEND

    @classmethod
    def learn(cls, slots: Mapping[tuple[str, int], int], today: Day, zone: str) -> Self:
        """Return the pattern of the `slots` that were asked for, by day and hour, before today."""
        days = sorted({day for day, _ in slots if day < today.name})
        whole_days = days[1:] or days  # the server may have started late on the first
        hours = [0.0] * 24
        by_day: dict[str, int] = defaultdict(int)
        for (day, hour), count in slots.items():
            if day in whole_days:
                hours[hour] += count
                by_day[day] += count
        if sum(hours) < _SLOTS_TO_TELL:
            return cls(zone)
        by_weekday = defaultdict(list)
        current = date.fromisoformat(whole_days[0])
        while current.isoformat() < today.name:
            by_weekday[current.weekday()].append(by_day[current.isoformat()])
            current += timedelta(days=1)
        seen = {weekday: mean(counts) for weekday, counts in by_weekday.items()}
        weekdays = [seen.get(weekday, mean(seen.values())) for weekday in range(7)]
        return cls(zone, hours, weekdays, _WEEKEND - seen.keys())

    def share_passed(self, start: int, end: int, now: int) -> float:
        """Return the part of the traffic from `start` to `end` that is expected before `now`."""
        end = self._before_unseen_weekend(start, min(end, _LATEST))
        now = min(max(now, start), end)
        at_start = self._traffic_until(start)
        whole = self._traffic_until(end) - at_start
        if whole <= 0:
            return (now - start) / max(end - start, 1)
        return (self._traffic_until(now) - at_start) / whole

    def _before_unseen_weekend(self, start: int, end: int) -> int:
        """A flight can't count on a closing weekend that may turn out to have no readers."""
        earliest = end - (end - start) // 3
        while self.unseen_weekend and end - DAY >= earliest:
            last_day = day_at(end - 1, self.zone)
            if date.fromisoformat(last_day.name).weekday() not in self.unseen_weekend:
                break
            end = last_day.start
        return end

    def _traffic_until(self, moment: int) -> float:
        """Return the traffic since the calendar's first day, which was a Monday."""
        day = day_at(moment, self.zone)
        weeks, weekday = divmod(date.fromisoformat(day.name).toordinal() - 1, 7)
        hour = hour_of(moment, day)
        part_of_hour = min((moment - day.start) / HOUR - hour, 1)
        part_of_day = (sum(self.hours[:hour]) + part_of_hour * self.hours[hour]) / sum(self.hours)
        earlier_days = weeks * sum(self.weekdays) + sum(self.weekdays[:weekday])
        return earlier_days + part_of_day * self.weekdays[weekday]
