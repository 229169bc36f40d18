"""Options for training and recommending. It has no heavy imports, as the help is built from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypedDict, get_args

from wantads.core.errors import InputError
from wantads.recommending.click_methods import CLICK_METHODS, FILTERS

if TYPE_CHECKING:
    ClickMethod = str
else:  # The command line takes its choices from this, but a type checker can't compute it.
    ClickMethod = Literal[tuple(CLICK_METHODS)]
ThresholdRule = Literal["mean", "max", "mean+sd", "mean-sd", "mean+2sd"]
Chinese = Literal["words", "unigrams", "bigrams"]
WINDOWS = {"long": 12.0, "mid": 6.0, "short": 5.0}  # months
MOST_NEIGHBOURS = 1000
LARGEST_SEED = 2**31 - 1


class TrainArguments(TypedDict, total=False):
    """The fields of `TrainOptions`, as keyword arguments."""

    window: str | float | None
    scores: Iterable[str] | None
    chinese: Chinese
    cf_k: int
    sf_k: int
    boosted_k: int
    seed: int


class RecommendArguments(TypedDict, total=False):
    """The fields of `RecommendOptions`, as keyword arguments."""

    top: int
    method: ClickMethod
    threshold: ThresholdRule


@dataclass(frozen=True)
class TrainOptions:
    """How to train a click model. A value that is out of range raises `InputError`.

    Attributes:
        window: Use only the latest clicks: "long", "mid", "short" or a number of months.
        scores: The filters whose scores the learners use. By default, all that the data allows.
        chinese: The terms that CBF takes from Chinese text.
        cf_k: How many neighbours vote in CF. The paper found 5 best.
        sf_k: How many visited members vote in SF. The paper found 80 best.
        boosted_k: How many neighbours vote in CBCF and SFCF. The paper gives no number.
        seed: The seed of every random choice.
    """

    window: str | float | None = None
    scores: Iterable[str] | None = None
    chinese: Chinese = "words"
    cf_k: int = 5
    sf_k: int = 80
    boosted_k: int = 5
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("chinese", self.chinese, get_args(Chinese))
        for name in ("cf_k", "sf_k", "boosted_k"):
            check_range(name, getattr(self, name), 1, MOST_NEIGHBOURS)
        check_range("The seed", self.seed, 0, LARGEST_SEED)
        for name in self.learned_scores:
            check_choice("score", name, FILTERS)
        if self.window is not None and not 0 < (self.months or 0) <= 1200:
            raise InputError(
                f"The window is {self.window!r}. Give long, mid, short or a number of months."
            )

    @property
    def learned_scores(self) -> list[str]:
        """The names in `scores`, once each. Commas, plus signs or spaces may separate them."""
        typed = self.scores if isinstance(self.scores, str) else ",".join(self.scores or ())
        return list(dict.fromkeys(typed.lower().replace("+", " ").replace(",", " ").split()))

    @property
    def months(self) -> float | None:
        """The length of `window` in months, or None if there is no valid window."""
        text = str(self.window).lower()
        return float(text) if text.replace(".", "", 1).isdecimal() else WINDOWS.get(text)


def check_choice(name: str, value: str, choices: Iterable[str]) -> None:
    """Raise `InputError` unless `value`, of the option `name`, is one of `choices`."""
    if value not in choices:
        raise InputError(f"There is no {name} {value!r}. Choose from: {', '.join(choices)}.")


def check_range(name: str, value: int, least: int, most: int) -> None:
    """Raise `InputError` unless `value`, of the option `name`, is from `least` to `most`."""
    if not least <= value <= most:
        raise InputError(f"{name} is {value}. Give {least} to {most:,}.")
