"""Reads a site's posts in resumable steps."""

from collections.abc import Iterable, Iterator
from itertools import islice
from time import monotonic

import sqlalchemy as sa

from wantads.engine.reading import read_in_batches
from wantads.foundation.parallel import progress
from wantads.reading.neural import READER_VERSION
from wantads.store import posts
from wantads.store.database import Database, next_stamp, record_change
from wantads.tables.pages import Page, Prepared, prepare

_STEP = 32  # posts read between commits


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
