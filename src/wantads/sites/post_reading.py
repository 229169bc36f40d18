"""Reads a site's posts in resumable steps."""

from collections.abc import Iterable, Iterator, Sequence
from time import monotonic
from typing import TYPE_CHECKING

from wantads.core.parallel import batch_multiplier, map_blocks, progress
from wantads.reading.page_reader import ReadPage, read_pages
from wantads.reading.readings import Reading
from wantads.reading.sentence_network import READER_VERSION
from wantads.store import page_records, post_readings
from wantads.store.bulk_statements import IDS_A_QUERY, Record, in_batches
from wantads.store.database import Database, record_change
from wantads.store.page_records import PageFeatures
from wantads.text.page import Page, PlainPage, plain_page

if TYPE_CHECKING:
    from wantads.text.encoder import Encoder

STEP = 32  # posts read between commits


def read_due_posts(
    database: Database, encoder: "Encoder", seconds: float | None = None
) -> tuple[int, int]:
    """How many posts were read, and how many are left when the time is up."""
    deadline = monotonic() + (float("inf") if seconds is None else seconds)
    with database.reading() as connection:
        due = post_readings.due_ids(connection, READER_VERSION)
    done = 0
    with progress("Reading posts", len(due)) as advance:
        while done < len(due) and monotonic() < deadline:
            step = due[done : done + min(STEP * batch_multiplier(), IDS_A_QUERY)]
            read_posts(database, step, encoder)
            done += len(step)
            advance(len(step))
    return done, len(due) - done


def read_posts(database: Database, ids: Sequence[str], encoder: "Encoder | None" = None) -> None:
    """With an encoder, their briefs are kept too, which makes them ready to be served."""
    with database.reading() as connection:
        stored = post_readings.fetch(connection, ids)
    rows = list(stored.values())
    blocks = map_blocks(lambda part: _read(rows[part], encoder), len(rows), 2, remote=True)
    with database.writing() as connection:
        # One may have been edited or erased in the meantime.
        current = {(row.id, row.digest) for row in post_readings.fetch(connection, ids).values()}
        found = [each for block in blocks for each in block if (each[0].id, each[1]) in current]
        post_readings.save_readings(connection, [each[:2] for each in found], READER_VERSION)
        stamp = record_change(connection, "readings")
        page_records.save_briefs(
            connection, [brief._replace(changed=stamp) for *_, brief in found if brief]
        )


def _read(
    rows: Sequence[Record], encoder: "Encoder | None"
) -> list[tuple[Reading, str, PageFeatures | None]]:
    pages = read_pages([plain_post(row) for row in rows])
    return [
        (page.reading, row.digest, _brief(page, row.digest, encoder) if encoder else None)
        for page, row in zip(pages, rows, strict=True)
    ]


def _brief(page: ReadPage, digest: str, encoder: "Encoder") -> PageFeatures:
    from wantads.matching.default.page_features import FEATURES_VERSION, brief_of

    query = brief_of(page, encoder)
    return PageFeatures(
        page.reading.id, digest, FEATURES_VERSION, 0, page.reading.sensitivity, query
    )


def stored_pages(database: Database, ids: Iterable[str]) -> Iterator[PlainPage]:
    for step in in_batches(ids, 500):
        with database.reading() as connection:
            stored = post_readings.fetch(connection, step)
        for key in step:
            unknown = f"The site has no post {key!r}. See the ids with: wantads export posts FILE"
            yield plain_post(stored[key]) if key in stored else PlainPage(key, error=unknown)


def plain_post(row: Record) -> PlainPage:
    return plain_page(Page(row.text, row.title or "", row.id, row.author), f"Post {row.id}")
