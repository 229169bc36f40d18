"""Limits how often one caller may do something."""

from collections import Counter
from time import monotonic

from starlette.exceptions import HTTPException


class RateLimit:
    """Allows each caller `per_minute` attempts in this worker. `what` names them in the refusal."""

    def __init__(self, per_minute: int, what: str) -> None:
        self._per_minute = per_minute
        self._refusal = f"Too many {what}: the limit is {per_minute:,} a minute."
        self._minute_ends = 0.0
        self._counts: Counter[str] = Counter()

    def take(self, caller: str) -> None:
        """Count an attempt by `caller`, and raise a 429 if it is one too many."""
        if monotonic() > self._minute_ends:
            self._counts = Counter()
            self._minute_ends = monotonic() + 60
        self._counts[caller] += 1
        if self._counts[caller] > self._per_minute:
            raise HTTPException(429, self._refusal, {"Retry-After": "60"})

    def give_back(self, caller: str) -> None:
        """Stop counting the last attempt by `caller`."""
        self._counts[caller] -= 1
