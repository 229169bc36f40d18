"""The options of `match`. The command line's help is built from them, so imports are light."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import TypedDict

from wantads.core.errors import InputError
from wantads.core.files import PathLike
from wantads.core.remedies import Remedy
from wantads.matching.methods import BCCA, DEFAULT, METHODS
from wantads.matching.paper.paper_options import PaperOptions

MOST_ADS = 1000


class MatchArguments(TypedDict, total=False):
    """`MatchOptions` as keyword arguments."""

    top: int
    method: str
    profile: str | Iterable[str] | None
    allow_languages: Iterable[str]
    classifiers: PathLike | None
    expand: Iterable[str] | None
    encyclopedia: PathLike | None
    corpus: PathLike | None


@dataclass(frozen=True, kw_only=True)
class MatchOptions(PaperOptions):
    """How to match. See `Matcher.match` for each field.

    Raises:
        InputError: A value is out of range, or does not apply to the method.
    """

    top: int = 5
    method: str = DEFAULT.name
    profile: str | Iterable[str] | None = None
    allow_languages: Iterable[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.top, int) or not 1 <= self.top <= MOST_ADS:
            raise InputError(f"top is {self.top!r}. Ask for 1 to {MOST_ADS:,} ads.")
        if self.method not in METHODS:
            choices = ", ".join(METHODS)
            raise InputError(f"There is no method {self.method!r}. Choose from: {choices}.")
        for option in fields(PaperOptions):
            if getattr(self, option.name) and not METHODS[self.method].from_paper:
                cause = f"The option {option.name} is for the paper's methods."
                raise InputError(cause, Remedy.CHOOSE_METHOD, method=BCCA.name)
        self.expansions()  # a mistyped one is refused before any slow work
