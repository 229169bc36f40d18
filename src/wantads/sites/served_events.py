"""What serving has added to a site's data: members' clicks and visits, and the ads shown."""

import numpy as np
import polars as pl
import sqlalchemy as sa

from wantads.core.ids import hash_ids
from wantads.core.settings import Settings
from wantads.core.times import day_named
from wantads.recommending.click_probability import ViewGroups
from wantads.store import ledger_events
from wantads.store.database import Database
from wantads.store.ledger_schema import page_visits
from wantads.store.table_queries import query_frame, table_frame
from wantads.tables.table_schemas import schema_named

_EVENTS_LEARNED_FROM = 5_000_000


def events_frame(
    connection: sa.Connection, ledger: Database | None, name: str, settings: Settings
) -> pl.DataFrame:
    """Clicks or visits, imported and served. One that was exported and imported counts once."""
    imported = table_frame(connection, name, schema_named(name).names)
    if ledger is None:
        return imported
    with ledger.reading() as books:
        served = query_frame(
            books, ledger_events.members_clicks() if name == "clicks" else page_visits.select()
        )
    if served.is_empty():
        return imported
    if name == "visits":
        starts = {day: day_named(day, settings.time_zone).start for day in served["day"].unique()}
        served = served.with_columns(time=pl.col("day").replace_strict(starts))
    key = [*imported.columns[:2], "time"]
    others = imported.join(served, on=key, how="anti", maintain_order="left")
    return pl.concat([others, served.select(imported.columns).sort(key)])


def shown_ads(ledger: Database) -> ViewGroups:
    with ledger.reading() as connection:
        groups = query_frame(
            connection, ledger_events.shown_groups(connection, _EVENTS_LEARNED_FROM)
        )
    groups = groups.sort(groups.columns)
    fits = (groups[name].to_numpy() / 10 for name in ("page_fit", "viewer_fit"))
    flags = (groups[name].to_numpy().astype(bool) for name in ("authors_lead", "picked"))
    views, clicks = groups["views"].to_numpy(), groups["clicks"].to_numpy()
    columns = [hash_ids(groups["ad"]), groups["position"].to_numpy(), *fits, *flags]
    return ViewGroups._make([*columns, np.maximum(views, clicks), clicks])
