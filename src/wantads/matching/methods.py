"""The matching methods."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

if TYPE_CHECKING:
    from wantads.text.encoder import Encoder

Value = TypeVar("Value")


class Cached(Protocol):
    """Returns the value of a `kind` that is saved under `key`, and builds it if there is none."""

    def __call__(self, kind: type[Value], key: str, build: Callable[[], Value]) -> Value: ...


class Corpus(NamedTuple):
    """The texts in which the paper's methods count co-occurring terms."""

    key: str  # changes when the texts do
    texts: Callable[[], Iterable[str]]


class Resources(NamedTuple):
    """What a method may need besides the ads and the page."""

    encoder: "Encoder"
    cached: Cached
    corpus: Corpus
