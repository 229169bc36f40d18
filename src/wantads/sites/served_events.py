"""What serving has added to a site's data: members' clicks and visits, and the ads shown."""

import numpy as np
import polars as pl

from wantads.core.ids import hash_ids
from wantads.core.settings import Settings
from wantads.core.times import day_named
from wantads.recommending.click_probability import ViewGroups
from wantads.store.database import Connection, Database
from wantads.store.ledger_events import served_clicks, served_visits, view_groups
from wantads.store.table_queries import table_frame
from wantads.tables.table_schemas import schema_named

_EVENTS_LEARNED_FROM = 5_000_000


def all_events(
    connection: Connection, ledger: Database | None, name: str, settings: Settings
) -> pl.DataFrame:
    """Return the "clicks" or "visits" (`name`) that were imported, then those in the `ledger`.

    A served event that was exported and imported again counts once.
    """
    imported = table_frame(connection, name, schema_named(name).names)
    if ledger is None:
        return imported
    with ledger.reading() as reader:
        served = served_clicks(reader) if name == "clicks" else served_visits(reader)
    if served.is_empty():
        return imported
    if name == "visits":
        starts = {day: day_named(day, settings.time_zone).start for day in served["day"].unique()}
        served = served.with_columns(time=pl.col("day").replace_strict(starts))
    key = ["user", "ad" if name == "clicks" else "visited", "time"]
    only_imported = imported.join(served, on=key, how="anti", maintain_order="left")
    return pl.concat([only_imported, served.select(imported.columns).sort(key)])


def served_views(ledger: Database) -> ViewGroups:
    """Return the latest views and clicks in the `ledger`, from which click rates are learned."""
    with ledger.reading() as connection:
        frame = view_groups(connection, _EVENTS_LEARNED_FROM)
    groups = {column.name: column.to_numpy() for column in frame.sort(frame.columns)}
    return ViewGroups(
        ads=hash_ids(groups["ad"]),
        positions=groups["position"],
        page_fits=groups["page_fit"] / 10,
        viewer_fits=groups["viewer_fit"] / 10,
        authors_lead=groups["authors_lead"].astype(bool),
        picked=groups["picked"].astype(bool),
        views=np.maximum(groups["views"], groups["clicks"]),
        clicks=groups["clicks"],
    )
