"""Reads a site's posts in resumable steps."""

from collections.abc import Iterable, Iterator, Sequence
from time import monotonic
from typing import TYPE_CHECKING

from wantads.foundation.parallel import map_blocks, progress, scale
from wantads.reading.neural import READER_VERSION
from wantads.reading.pages import ReadPage, read_pages
from wantads.reading.results import Reading
from wantads.store import briefs, posts
from wantads.store.briefs import Brief
from wantads.store.database import Database, record_change
from wantads.store.statements import IDS_A_QUERY, Record, in_steps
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
            step = due[done : done + min(STEP * scale(), IDS_A_QUERY)]
            read_posts(database, step)
            done += len(step)
            advance(len(step))
    return done, len(due) - done


def read_posts(database: Database, ids: Sequence[str], encoder: "Encoder | None" = None) -> None:
    """With an encoder, their briefs are kept too, which makes them ready to be served."""
    with database.reading() as connection:
        stored = posts.fetch(connection, ids)
    rows = list(stored.values())
    blocks = map_blocks(lambda part: _read(rows[part], encoder), len(rows), 2, remote=True)
    with database.writing() as connection:
        # One may have been edited or erased in the meantime.
        current = {(row.id, row.digest) for row in posts.fetch(connection, ids).values()}
        found = [each for block in blocks for each in block if (each[0].id, each[1]) in current]
        posts.save_readings(connection, [each[:2] for each in found], READER_VERSION)
        stamp = record_change(connection, "readings")
        briefs.save_briefs(
            connection, [brief._replace(changed=stamp) for *_, brief in found if brief]
        )


def _read(
    rows: Sequence[Record], encoder: "Encoder | None"
) -> list[tuple[Reading, str, Brief | None]]:
    pages = read_pages([prepared_post(row) for row in rows])
    return [
        (page.reading, row.digest, _brief(page, row.digest, encoder) if encoder else None)
        for page, row in zip(pages, rows, strict=True)
    ]


def _brief(page: ReadPage, digest: str, encoder: "Encoder") -> Brief:
    from wantads.matching.briefs import BRIEF_VERSION, brief_of

    query = brief_of(page, encoder)
    return Brief(page.reading.id, digest, BRIEF_VERSION, 0, page.reading.sensitivity, query)


def stored_pages(database: Database, ids: Iterable[str]) -> Iterator[Prepared]:
    for step in in_steps(ids, 500):
        with database.reading() as connection:
            stored = posts.fetch(connection, step)
        for key in step:
            unknown = f"The site has no post {key!r}. See the ids with: wantads export posts FILE"
            yield prepared_post(stored[key]) if key in stored else Prepared(key, error=unknown)


def prepared_post(row: Record) -> Prepared:
    return prepare(Page(row.text, row.title or "", row.id, row.author), f"Post {row.id}")
