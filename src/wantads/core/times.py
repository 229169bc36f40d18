"""Times are whole microseconds since 1970, in UTC. Days are cut in a site's time zone."""

import time
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from wantads.core.errors import InputError

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR
UNDATED = -(2**62)  # an event with no time is older than any other; null can't be part of a key


class Day(NamedTuple):
    """It has 23 or 25 hours when the clocks change."""

    name: str  # 2026-03-31
    start: int
    end: int


def now() -> int:
    return time.time_ns() // 1000


def day_at(moment: int, zone: str) -> Day:
    return day_named(datetime.fromtimestamp(moment // SECOND, ZoneInfo(zone)).date(), zone)


@lru_cache(maxsize=4096)
def day_named(day: date | str, zone: str) -> Day:
    try:
        first = date.fromisoformat(str(day)[:10] if isinstance(day, date) else day.strip())
        first = min(max(first, date(1900, 1, 1)), date(9000, 1, 1))  # "9999-12-31" means no end
        start, end = (
            int(datetime(each.year, each.month, each.day, tzinfo=ZoneInfo(zone)).timestamp())
            for each in (first, first + timedelta(1))
        )
    except (ValueError, OverflowError):
        raise InputError(f"{day!r} is not a day. Write it like 2026-03-31.") from None
    return Day(first.isoformat(), start * SECOND, end * SECOND)


def format_time(moment: int, zone: str | None = None) -> str:
    """ISO 8601 in UTC, or for people the clock time in a zone."""
    found = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=moment)
    if zone:
        return found.astimezone(ZoneInfo(zone)).strftime("%Y-%m-%d %H:%M")
    return found.isoformat().replace("+00:00", "Z")
