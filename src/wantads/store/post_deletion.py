"""Wipes retired posts. Only their ids and authors stay, which reports and erasures need."""

import sqlalchemy as sa

from wantads.store.bulk_statements import delete_rows
from wantads.store.site_schema import briefs, marks, pooled, posts, readings, shortlists

_WIPED = {"text": "", "digest": ""} | dict.fromkeys(("title", "tags", "url", "address"))


def wipe_retired_posts(connection: sa.Connection, stamp: int) -> None:
    """Delete the words of the posts that were retired under `stamp`, and all that came of them.

    An override stays, so that a post which was held back by hand is still held back if it returns.
    """
    retired = (posts.c.changed == stamp) & (posts.c.status == "retired")
    for table in (readings, briefs, shortlists, pooled, marks):
        delete_rows(connection, table, table.c.post.in_(sa.select(posts.c.id).where(retired)))
    connection.execute(posts.update().where(retired).values(_WIPED))
