"""How to match. Kept free of heavy imports, as the command line's help is built from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from wantads.core.errors import InputError
from wantads.core.files import PathLike

Method = Literal["best", "bcca", "pca"]
EXPANSIONS = ("wordnet", "encyclopedia", "cooccurrence")
MOST_ADS = 1000


class MatchArguments(TypedDict, total=False):
    """`MatchOptions` as keyword arguments."""

    top: int
    method: Method
    profile: str | Iterable[str] | None
    allow_languages: Iterable[str]
    classifiers: PathLike | None
    expand: Iterable[str] | None
    encyclopedia: PathLike | None
    corpus: PathLike | None


@dataclass(frozen=True)
class MatchOptions:
    top: int = 5
    method: Method = "best"
    profile: str | Iterable[str] | None = None
    allow_languages: Iterable[str] = ()
    # The rest are for the paper's methods.
    classifiers: PathLike | None = None
    expand: Iterable[str] | None = None  # by default, every expansion that has its source
    encyclopedia: PathLike | None = None
    corpus: PathLike | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.top, int) or not 1 <= self.top <= MOST_ADS:
            raise InputError(f"top is {self.top!r}. Ask for 1 to {MOST_ADS:,} ads.")
        if self.method not in get_args(Method):
            raise InputError(f"There is no method {self.method!r}. Choose best, bcca or pca.")
        for name in ("classifiers", "expand", "encyclopedia", "corpus"):
            if self.method == "best" and getattr(self, name):
                raise InputError(f"--{name} is for the paper's methods. Add --method bcca or pca.")
        if "encyclopedia" in self.expansions and not self.encyclopedia:
            raise InputError(
                "Expanding by encyclopedia needs articles. Name them with --encyclopedia."
            )

    @property
    def expansions(self) -> list[str]:
        if self.expand is None:
            return [name for name in EXPANSIONS if name != "encyclopedia" or self.encyclopedia]
        typed = ",".join([self.expand] if isinstance(self.expand, str) else self.expand)
        names = set(typed.lower().replace("-", "").replace(",", " ").split()) - {"none"}
        if unknown := names - set(EXPANSIONS):
            raise InputError(
                f"There is no expansion {min(unknown)!r}. "
                f"Choose from {', '.join(EXPANSIONS)}, or none."
            )
        return [name for name in EXPANSIONS if name in names]
