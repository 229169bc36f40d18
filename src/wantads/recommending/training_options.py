"""How to train and recommend. Free of heavy imports, as the help is built from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from wantads.core.errors import InputError

Filter = Literal["cbf", "cf", "sf", "cbcf", "sfcf"]
Learner = Literal["lr", "svm", "tree", "bayes-net"]
ClickMethod = Literal["best", Filter, Learner]
ThresholdRule = Literal["mean", "max", "mean+sd", "mean-sd", "mean+2sd"]
Chinese = Literal["words", "unigrams", "bigrams"]
FILTERS: tuple[str, ...] = get_args(Filter)
LEARNERS: tuple[str, ...] = get_args(Learner)
WINDOWS = {"long": 12.0, "mid": 6.0, "short": 5.0}  # months
MOST_NEIGHBOURS = 1000


class TrainArguments(TypedDict, total=False):
    """`TrainOptions` as keyword arguments."""

    window: str | float | None
    scores: Iterable[str] | None
    chinese: Chinese
    cf_k: int
    sf_k: int
    boosted_k: int
    seed: int


class RecommendArguments(TypedDict, total=False):
    top: int
    method: ClickMethod
    threshold: ThresholdRule


@dataclass(frozen=True)
class TrainOptions:
    window: str | float | None = None  # long, mid, short, or a number of months
    scores: Iterable[str] | None = None  # of FILTERS, for the four learners
    chinese: Chinese = "words"
    cf_k: int = 5
    sf_k: int = 80
    boosted_k: int = 5
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("chinese", self.chinese, get_args(Chinese))
        for name in ("cf_k", "sf_k", "boosted_k"):
            if not 1 <= getattr(self, name) <= MOST_NEIGHBOURS:
                raise InputError(f"{name} is {getattr(self, name)}. Give 1 to {MOST_NEIGHBOURS:,}.")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"The seed is {self.seed}. Give 0 to {2**31 - 1:,}.")
        for name in self.learned_scores:
            check_choice("score", name, FILTERS)
        if self.window is not None and not 0 < (self.months or 0) <= 1200:
            raise InputError(
                f"The window is {self.window!r}. Give long, mid, short or a number of months."
            )

    @property
    def learned_scores(self) -> list[str]:
        typed = ",".join([self.scores] if isinstance(self.scores, str) else self.scores or ())
        return list(dict.fromkeys(typed.lower().replace("+", " ").replace(",", " ").split()))

    @property
    def months(self) -> float | None:
        text = str(self.window).lower()
        return WINDOWS.get(text) or (float(text) if text.replace(".", "", 1).isdecimal() else None)


def check_choice(name: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise InputError(f"There is no {name} {value!r}. Choose from: {', '.join(choices)}.")
