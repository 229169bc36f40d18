"""What reading a page yields."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

Role = Literal["want", "like", "avoid"]
Sentiment = Literal["neutral", "positive", "negative"]
Level = Literal["intention", "sentiment", "profile", "page"]
ROLES: tuple[Role, ...] = ("want", "like", "avoid")
SENTIMENTS: tuple[Sentiment, ...] = ("neutral", "positive", "negative")


@dataclass(frozen=True)
class Target:
    text: str
    role: Role
    confidence: float = 1.0


@dataclass(frozen=True)
class Sentence:
    text: str
    intent: bool = False
    sentiment: Sentiment = "neutral"
    sensitive: bool = False
    targets: tuple[Target, ...] = ()


@dataclass(frozen=True)
class Reading:
    """A page that was not `read` has a `note` or an `error` that says why."""

    id: str
    level: Level = "page"
    sensitive: bool = False
    sensitivity: float = 0.0
    targets: tuple[Target, ...] = ()
    sentences: tuple[Sentence, ...] = ()
    language: str = "en"
    read: bool = True
    note: str | None = None
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
