"""What the study works on, its options, and the scorers that a user brings to it."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from wantads.core.arrays import Floats, Mask, Rows
from wantads.core.errors import InputError
from wantads.core.times import UNDATED
from wantads.recommending.click_log import ClickLog
from wantads.recommending.click_methods import FILTERS, TEXT_FILTERS, VISIT_FILTERS
from wantads.recommending.training_options import LARGEST_SEED, check_range

# Given the clicks that it may see (user, ad, time), it returns a function from a list of users
# and a list of ads to their scores, a row for each user.
OwnScorer = Callable[[pl.DataFrame], Callable[[list[str], list[str]], Any]]


class SkippedError(Exception):
    """The data doesn't allow a part of the study. The message says why."""


@dataclass(frozen=True)
class StudyOptions:
    """How to run the study. A value that is out of range raises `InputError`.

    Attributes:
        folds: How many folds the paper's protocol has.
        top: How many ads each member gets in the deployment protocol.
        members: The most members that the paper's protocol tests.
        scorers: The user's own scorers, by name.
    """

    folds: int = 10
    top: int = 10
    members: int = 2000
    seed: int = 0
    scorers: Mapping[str, OwnScorer] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_range("folds", self.folds, 2, 50)
        check_range("top", self.top, 1, 1000)
        check_range("members", self.members, 20, 10**6)
        check_range("seed", self.seed, 0, LARGEST_SEED)


@dataclass(frozen=True)
class ClickData:
    """Everything that the study reads.

    Attributes:
        members: The members' ids, by row.
        ads: The ads' ids, by row.
        joined: When each member joined, or `UNDATED`.
        later: Which click events are to be tested on, if the user made that split.
        views: Logged views with `ad` and `clicked`, and perhaps the position, time and fits.
        notes: What the user should know about data that was not used.
    """

    log: ClickLog
    members: list[str]
    ads: list[str]
    joined: Rows
    later: Mask | None = None
    views: pl.DataFrame | None = None
    notes: Sequence[str] = ()

    @property
    def has_text(self) -> bool:
        """Whether any ad has text."""
        return any(self.log.ad_texts)

    @property
    def has_visits(self) -> bool:
        """Whether there is any visit or friendship."""
        return len(self.log.visit_events.members) > 0

    @property
    def filters(self) -> tuple[str, ...]:
        """The filters that the data allows."""
        names = [name for name in FILTERS if self.has_text or name not in TEXT_FILTERS]
        return tuple(name for name in names if self.has_visits or name not in VISIT_FILTERS)


@contextmanager
def blamed_on(scorer: str) -> Iterator[None]:
    """Turn any error into an `InputError` that names `scorer` and the line in the user's code."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[2:]  # past this and its caller
        frames = [frame for frame in frames if not frame.filename.startswith("<")]
        place = f" at {frames[0].filename}, line {frames[0].lineno}" if frames else ""
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        raise InputError(f"The scorer {scorer!r} failed{place}. {cause}") from error


def fit_own_scorer(
    name: str, scorer: OwnScorer, log: ClickLog, members: Sequence[str], ads: Sequence[str]
) -> Callable[[Rows], Floats]:
    """Fit the user's `scorer` to `log`, whose rows have the ids in `members` and `ads`.

    Returns:
        A function from members' rows to their scores for every ad.

    Raises:
        InputError: The scorer fails or gives something unusable, now or when it is called.
    """
    events = log.click_events
    columns = {
        "user": pl.Series(members, dtype=pl.String).gather(events.members),
        "ad": pl.Series(ads, dtype=pl.String).gather(events.targets),
        "time": pl.Series(events.times).replace(UNDATED, None).cast(pl.Datetime("us", "UTC")),
    }
    with blamed_on(name):
        fitted = scorer(pl.DataFrame(columns))
    if not callable(fitted):
        raise InputError(f"The scorer {name!r} must return a function of users and ads.")

    def score_members(rows: Rows) -> Floats:
        with blamed_on(name):
            scores = np.asarray(fitted([members[row] for row in rows], list(ads)), np.float32)
        shape = len(rows), len(ads)
        if scores.shape != shape:
            raise InputError(
                f"The scorer {name!r} gave {scores.shape} scores for {shape} users and ads."
            )
        if not np.isfinite(scores).all():
            raise InputError(f"The scorer {name!r} gave a score that is NaN or infinite.")
        return scores

    return score_members
