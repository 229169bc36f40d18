"""What the study works on, and its options."""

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
from wantads.recommending.training_options import FILTERS

# Given the clicks that it may see (user, ad, time), it returns a function from a list of users
# and a list of ads to their scores, a row for each user.
OwnScorer = Callable[[pl.DataFrame], Callable[[list[str], list[str]], Any]]


@dataclass(frozen=True)
class StudyOptions:
    folds: int = 10
    top: int = 10
    members: int = 2000  # the most that are tested
    seed: int = 0
    scorers: Mapping[str, OwnScorer] = field(default_factory=dict)

    def __post_init__(self) -> None:
        ranges = {
            "folds": (2, 50),
            "top": (1, 1000),
            "members": (20, 10**6),
            "seed": (0, 2**31 - 1),
        }
        for name, (least, most) in ranges.items():
            if not least <= getattr(self, name) <= most:
                raise InputError(f"--{name} is {getattr(self, name)}. Give {least} to {most:,}.")


@dataclass(frozen=True)
class ClickData:
    log: ClickLog
    members: Sequence[str]
    ads: Sequence[str]
    joined: Rows  # UNDATED where it isn't known
    later: Mask | None  # by click, where the user has made the split
    views: pl.DataFrame | None  # ad and clicked, and perhaps position, time and what was known
    notes: Sequence[str] = ()

    @property
    def filters(self) -> tuple[str, ...]:
        """Those of the five that the data allows."""
        lacking = [] if any(self.log.ad_texts) else ["cbf", "cbcf"]
        lacking += [] if len(self.log.visit_events.members) else ["sf", "sfcf"]
        return tuple(name for name in FILTERS if name not in lacking)


@contextmanager
def blamed_on(scorer: str) -> Iterator[None]:
    """A mistake in the user's code is reported with its own line, and not with ours."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[2:]  # past this and its caller
        theirs = [frame for frame in frames if not frame.filename.startswith("<")][:1]
        place = "".join(f" at {frame.filename}, line {frame.lineno}" for frame in theirs)
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        raise InputError(f"The scorer {scorer!r} failed{place}. {cause}") from error


def own_scores(
    name: str, scorer: OwnScorer, log: ClickLog, members: Sequence[str], ads: Sequence[str]
) -> Callable[[Rows, Rows], Floats]:
    """A user's scorer, fitted on a log, by rows in place of ids."""
    events = log.click_events
    frame = {
        "user": pl.Series(members, dtype=pl.String).gather(events.members),
        "ad": pl.Series(ads, dtype=pl.String).gather(events.targets),
        "time": pl.Series(events.times).replace(UNDATED, None).cast(pl.Datetime("us", "UTC")),
    }
    with blamed_on(name):
        fitted = scorer(pl.DataFrame(frame))
    if not callable(fitted):
        raise InputError(f"The scorer {name!r} must return a function of users and ads.")

    def scores(rows: Rows, columns: Rows) -> Floats:
        with blamed_on(name):
            given = fitted([members[i] for i in rows.tolist()], [ads[i] for i in columns.tolist()])
            found = np.asarray(given, np.float32)
        if found.shape != (wanted := (len(rows), len(columns))):
            raise InputError(
                f"The scorer {name!r} gave {found.shape} scores for {wanted} users and ads."
            )
        if not np.isfinite(found).all():
            raise InputError(f"The scorer {name!r} gave a score that is NaN or infinite.")
        return found

    return scores
