"""The queries that only the click study needs."""

import polars as pl
import sqlalchemy as sa

from wantads.store import ledger_events
from wantads.store.site_schema import ads, clicks, members
from wantads.store.table_queries import count_rows, query_frame


def load_latest_views(ledger: sa.Connection, most: int) -> pl.DataFrame:
    """Return the `most` latest views that the default method served, the oldest first."""
    return query_frame(ledger, ledger_events.latest_views(most)).reverse()


def load_clicked_pairs(connection: sa.Connection) -> pl.DataFrame:
    """Return each pair of `user` and `ad` in the clicks table, once."""
    return query_frame(connection, sa.select(clicks.c.user, clicks.c.ad).distinct())


def load_join_times(connection: sa.Connection) -> dict[str, int | None]:
    """Return when each listed member joined, by their id, or None where it isn't known."""
    return dict(connection.execute(sa.select(members.c.id, members.c.joined)).all())


def count_ads_and_clicks(connection: sa.Connection) -> tuple[int, int]:
    """Return the number of rows in the ads table, and in the clicks table."""
    return count_rows(connection, ads), count_rows(connection, clicks)
