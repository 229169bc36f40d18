"""What serving keeps of a post: its brief, its shortlist, and the publisher's verdict on it."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from wantads.store.bulk_statements import Record, insert_rows
from wantads.store.post_readings import ACTIVE, OF_THIS_TEXT, SENSITIVE, WHEN
from wantads.store.site_schema import briefs, overrides, posts, readings, shortlists
from wantads.text.urls import url_path

BRIEFED = (briefs.c.post == posts.c.id) & (briefs.c.digest == posts.c.digest)
_PAGE = (
    sa.select(
        *posts.c["id", "author", "tags", "title", "text"],
        *readings.c["language", "read"],
        SENSITIVE.label("sensitive"),
        overrides.c.sensitive.label("override"),
        *briefs.c["version", "query", "changed"],
        *shortlists.c["stamp", "shortlist"],
    )
    .select_from(posts)
    .outerjoin(readings, OF_THIS_TEXT)
    .outerjoin(briefs, BRIEFED)
    .outerjoin(shortlists, shortlists.c.post == briefs.c.post)
    .outerjoin(overrides, overrides.c.post == posts.c.id)
    .where(posts.c.id == sa.bindparam("id"), ACTIVE)
)


class PageFeatures(NamedTuple):
    post: str
    digest: str
    version: str
    changed: int
    sensitivity: float
    query: bytes | None


def stored_page(connection: sa.Connection, post: str) -> Record | None:
    return connection.execute(_PAGE, {"id": post}).first()


def post_at(connection: sa.Connection, address: str) -> str | None:
    """A post's url may be just a path. Of several at one address, a sensitive one decides."""
    query = (
        sa.select(posts.c.id)
        .outerjoin(readings, OF_THIS_TEXT)
        .where(posts.c.address.in_([address, url_path(address)]), ACTIVE)
        .order_by(sa.func.coalesce(SENSITIVE, True).desc(), WHEN.desc())
    )
    found: str | None = connection.scalar(query.limit(1))
    return found


def unbriefed_ids(connection: sa.Connection, version: str) -> Sequence[str]:
    current = sa.exists().where(BRIEFED, briefs.c.version == version)
    query = sa.select(posts.c.id).where(ACTIVE, ~current).order_by(WHEN.desc(), posts.c.id)
    return connection.scalars(query).all()


def save_briefs(connection: sa.Connection, found: Sequence[PageFeatures]) -> None:
    for table in (briefs, shortlists):
        connection.execute(table.delete().where(table.c.post.in_([each.post for each in found])))
    insert_rows(connection, briefs, found)


def ids_without_shortlist(connection: sa.Connection, version: str, horizon: int) -> Sequence[str]:
    current = sa.exists().where(shortlists.c.post == posts.c.id, shortlists.c.stamp >= horizon)
    query = sa.select(posts.c.id).where(
        ACTIVE, BRIEFED, briefs.c.version == version, briefs.c.query.is_not(None), ~current
    )
    return connection.scalars(query.order_by(WHEN.desc(), posts.c.id)).all()


def save_shortlists(
    connection: sa.Connection, found: Sequence[tuple[str, int, int, bytes]]
) -> None:
    """Each is a post, its brief's stamp, the ads' stamp and the list. A stale one is dropped."""
    asked = sa.select(briefs.c.post, briefs.c.changed).where(briefs.c.post.in_(f[0] for f in found))
    current = dict(connection.execute(asked).all())
    rows = [(post, *rest) for post, changed, *rest in found if current.get(post) == changed]
    newer = "UPDATE SET stamp = excluded.stamp, shortlist = excluded.shortlist"
    insert_rows(connection, shortlists, rows, newer)


def changed_since(connection: sa.Connection, stamp: int) -> Sequence[Record]:
    """The id and author of each post whose row or brief has changed."""
    own = sa.select(posts.c.id, posts.c.author)
    briefed = own.join(briefs, briefs.c.post == posts.c.id).where(briefs.c.changed > stamp)
    return connection.execute(sa.union_all(own.where(posts.c.changed > stamp), briefed)).all()
