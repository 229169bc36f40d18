"""Reads a site's posts in resumable steps."""

from collections.abc import Iterable, Iterator, Sequence
from time import monotonic
from typing import TYPE_CHECKING

from wantads.engine.reading import read_in_batches
from wantads.foundation.parallel import progress
from wantads.reading.neural import READER_VERSION
from wantads.reading.pages import ReadPage
from wantads.store import briefs, posts
from wantads.store.database import Database, record_change
from wantads.store.statements import Record, in_steps
from wantads.tables.pages import Page, Prepared, prepare

if TYPE_CHECKING:
    from wantads.text.encoder import Encoder

STEP = 32  # posts read between commits


def read_due_posts(database: Database, seconds: float | None = None) -> tuple[int, int]:
    """How many posts were read, and how many are left when the time is up."""
    deadline = monotonic() + (float("inf") if seconds is None else seconds)
    with database.reading() as connection:
        due = posts.due_ids(connection, READER_VERSION)
    done = 0
    with progress("Reading posts", len(due)) as advance:
        while done < len(due) and monotonic() < deadline:
            step = due[done : done + STEP]
            read_posts(database, step)
            done += len(step)
            advance(len(step))
    return done, len(due) - done


def read_posts(database: Database, ids: Sequence[str], encoder: "Encoder | None" = None) -> None:
    """With an encoder, their briefs are kept too, which makes them ready to be served."""
    with database.reading() as connection:
        stored = posts.fetch(connection, ids)
    batches = read_in_batches(map(prepared_post, stored.values()), (), label=None)
    pages = [page for batch in batches for page in batch]
    digests = [stored[page.reading.id].digest for page in pages]
    made = _briefs(pages, digests, encoder) if encoder else []
    with database.writing() as connection:
        present = posts.fetch(connection, ids)  # one may have been erased in the meantime
        found = zip((page.reading for page in pages), digests, strict=True)
        posts.save_readings(connection, [f for f in found if f[0].id in present], READER_VERSION)
        stamp = record_change(connection, "readings")
        briefs.save_briefs(
            connection, [b._replace(changed=stamp) for b in made if b.post in present]
        )


def _briefs(pages: list[ReadPage], digests: list[str], encoder: "Encoder") -> list[briefs.Brief]:
    from wantads.matching.briefs import BRIEF_VERSION, packed
    from wantads.matching.query import queries_of

    queries = map(packed, queries_of([page for page in pages if page.scores], encoder))
    return [
        briefs.Brief(
            page.reading.id,
            digest,
            BRIEF_VERSION,
            0,
            page.reading.sensitivity,
            next(queries) if page.scores else None,
        )
        for page, digest in zip(pages, digests, strict=True)
    ]


def stored_pages(database: Database, ids: Iterable[str]) -> Iterator[Prepared]:
    for step in in_steps(ids, 500):
        with database.reading() as connection:
            stored = posts.fetch(connection, step)
        for key in step:
            unknown = f"The site has no post {key!r}. See the ids with: wantads export posts FILE"
            yield prepared_post(stored[key]) if key in stored else Prepared(key, error=unknown)


def prepared_post(row: Record) -> Prepared:
    return prepare(Page(row.text, row.title or "", row.id, row.author), f"Post {row.id}")
