"""A time is microseconds since 1970 in UTC."""

SECOND = 1_000_000
DAY = 86_400 * SECOND
UNDATED = -(2**62)  # stored, since an event's time is part of its key and can't be null
