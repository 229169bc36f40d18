"""An ad that a method finds relevant to a page, and the results that `match` returns."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from wantads.reading.readings import Level

_VERBS: dict[Level, str] = {
    "intention": "the author wants",
    "sentiment": "the author likes",
    "profile": "the author's profile has",
    "page": "the page mentions",
}


class Candidate(NamedTuple):
    """A relevant ad, by its row in the inventory, with the words that made it relevant."""

    row: int
    score: float
    level: Level
    target: str | None = None
    sentence: str | None = None
    is_asked_for: bool = False  # whether it offers the very thing that the author wants

    def describe(self) -> str:
        """Return the reason as a clause, such as ``the author wants "a tent"``."""
        if self.target:
            reason = f'{_VERBS[self.level]} "{self.target}"'
        elif self.level == "profile":
            reason = "it suits the author's profile"
        else:
            reason = "it is close to the page's topic"
        return f'{reason} ("{self.sentence}")' if self.sentence else reason


@dataclass(frozen=True)
class MatchedAd:
    """An ad that suits a page.

    Attributes:
        score: Orders the ads of one page. It is not a click probability.
        why: The reason in words. `level`, `target` and `sentence` are its parts.
    """

    id: str
    title: str
    score: float
    why: str
    level: Level
    target: str | None
    sentence: str | None
    description: str
    url: str | None


@dataclass(frozen=True)
class Matches:
    """The ads for one page, best first.

    Attributes:
        level: What the ads were chosen from: an intention, a sentiment, the profile or the page.
        sensitive: Whether the page is held back, and so gets only ads that were allowed there.
        read: False for a page that has an `error`, or is in a `language` that no model reads.
        note: Why the page is held back or was not read.
        classes: Why the guard holds the page back, as in `Reading`.
    """

    id: str
    level: Level = "page"
    ads: tuple[MatchedAd, ...] = ()
    sensitive: bool = False
    language: str = "en"
    read: bool = True
    note: str | None = None
    error: str | None = None
    classes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the result as ``wantads match --json`` prints it."""
        return asdict(self)
