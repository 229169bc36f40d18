"""The log of changes, from which servers, caches and models learn that they are out of date.

A stamp is a time that rises with every write. A subject is what was written, usually a table.
"""

import sqlalchemy as sa

from wantads.core.times import now
from wantads.store.site_schema import changes


def latest_stamp(connection: sa.Connection, *subjects: str) -> int:
    """Return the stamp of the latest change to `subjects`, by default to anything, or else 0."""
    latest = sa.select(sa.func.max(changes.c.stamp))
    # One query for each subject lets the database answer from the end of its index.
    queries = [latest.where(changes.c.subject == subject) for subject in subjects] or [latest]
    return max(connection.scalar(query) or 0 for query in queries)


def next_stamp(connection: sa.Connection) -> int:
    """Return a stamp that is later than every recorded one."""
    return max(now(), latest_stamp(connection) + 1)


def record_change(connection: sa.Connection, subject: str, stamp: int | None = None) -> int:
    """Record a change to `subject` under `stamp`, by default a new one, and return the stamp."""
    stamp = stamp or next_stamp(connection)
    connection.execute(changes.insert().values(stamp=stamp, subject=subject))
    return stamp
