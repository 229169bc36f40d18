"""Reads a site's posts in resumable steps, and builds their authors' profiles."""

from time import monotonic
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import sqlalchemy as sa

from wantads.engine.reading import read_in_batches
from wantads.foundation.parallel import progress
from wantads.foundation.settings import Settings
from wantads.matching.profiles import Profile, stated_profile
from wantads.reading.neural import READER_VERSION
from wantads.store import posts
from wantads.store.database import Database, next_stamp, now, record_change
from wantads.store.schema import members
from wantads.tables.pages import Page, Prepared, prepare

_STEP = 32  # posts read between commits
_DAY = 86_400_000_000
_WEIGHTS = {"want": 1.0, "like": 0.7, "tag": 0.4, "avoid": 1.0}  # against 1 for a stated interest
_FORGOTTEN = 0.05


def read_due_posts(database: Database, seconds: float | None = None) -> tuple[int, int]:
    """How many posts were read, and how many are left when the time is up."""
    deadline = monotonic() + (float("inf") if seconds is None else seconds)
    with database.reading() as connection:
        due = posts.due_ids(connection, READER_VERSION)
    done = 0
    with progress("Reading posts", len(due)) as advance:
        while done < len(due) and monotonic() < deadline:
            step = due[done : done + _STEP]
            with database.reading() as connection:
                stored = posts.fetch(connection, step)
            batches = read_in_batches(map(_prepared, stored.values()), (), label=None)
            found = [
                (page.reading, stored[page.reading.id].digest)
                for batch in batches
                for page in batch
            ]
            with database.writing() as connection:
                posts.save_readings(connection, found, READER_VERSION)
                record_change(connection, next_stamp(connection), "readings")
            done += len(step)
            advance(len(step))
    return done, len(due) - done


def stored_pages(database: Database, ids: Iterable[str]) -> Iterator[Prepared]:
    remaining = iter(ids)
    while step := list(islice(remaining, 500)):
        with database.reading() as connection:
            stored = posts.fetch(connection, step)
        for key in step:
            unknown = f"The site has no post {key!r}. See the ids with: wantads export posts FILE"
            yield _prepared(stored[key]) if key in stored else Prepared(key, error=unknown)


def _prepared(row: sa.Row) -> Prepared:  # type: ignore[type-arg]
    return prepare(Page(row.text, row.title or "", row.id, row.author), f"Post {row.id}")


def has_profile(personalize: bool | None, minor: bool | None, settings: Settings) -> bool:
    return not minor and (settings.personalize if personalize is None else personalize)


def profile_of(connection: sa.Connection, author: str, settings: Settings) -> Profile:
    found = connection.execute(members.select().where(members.c.id == author)).mappings()
    member = dict(found.first() or {})
    if not has_profile(member.get("personalize"), member.get("minor"), settings):
        return Profile()
    past = list(posts.past_posts(connection, author))
    return profile_from(member.get("interests") or "", past, settings, now())


def profile_from(
    stated: str, past: Sequence[posts.PastPost], settings: Settings, at: int
) -> Profile:
    """Stated interests, tags and the targets of past posts, the last two fading with age.

    `past` is oldest first, and the latest word on a thing decides whether it is avoided.
    """
    own = stated_profile(stated)
    weighted, avoids = list(own.interests), {avoid.casefold(): avoid for avoid in own.avoids}
    for post in past:
        tags = [(tag, "tag") for tag in post.tags.split(", ") if tag]
        for text, role in (*tags, *post.interests):
            half_life = (
                settings.want_half_life_days if role == "want" else settings.like_half_life_days
            )
            weight = _WEIGHTS[role] * 0.5 ** (max(at - post.time, 0) / _DAY / half_life)
            if weight < _FORGOTTEN:
                continue
            if role == "avoid":
                avoids[text.casefold()] = text
            else:
                weighted.append((text, weight))
            if role in ("want", "like"):
                avoids.pop(text.casefold(), None)
    return Profile.of(weighted, list(avoids.values())[-20:])
