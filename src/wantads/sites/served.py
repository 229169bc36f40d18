"""What serving has added to a site's data: members' clicks and visits, and the ads shown."""

import numpy as np
import polars as pl
import sqlalchemy as sa

from wantads.foundation.ids import hashes_of
from wantads.foundation.settings import Settings
from wantads.foundation.times import day_named
from wantads.ranking.odds import Shown
from wantads.store import events
from wantads.store.catalogue import frame_of, table_frame
from wantads.store.database import Database
from wantads.store.ledger_schema import page_visits
from wantads.tables.schemas import schema_named

_EVENTS_LEARNED_FROM = 5_000_000


def events_frame(
    connection: sa.Connection, ledger: Database | None, name: str, settings: Settings
) -> pl.DataFrame:
    """Clicks or visits, imported and served. One that was exported and imported counts once."""
    imported = table_frame(connection, name, schema_named(name).names)
    if ledger is None:
        return imported
    with ledger.reading() as books:
        served = frame_of(
            books, events.members_clicks() if name == "clicks" else page_visits.select()
        )
    if served.is_empty():
        return imported
    if name == "visits":
        starts = {day: day_named(day, settings.time_zone).start for day in served["day"].unique()}
        served = served.with_columns(time=pl.col("day").replace_strict(starts))
    key = [*imported.columns[:2], "time"]
    others = imported.join(served, on=key, how="anti", maintain_order="left")
    return pl.concat([others, served.select(imported.columns).sort(key)])


def shown_ads(ledger: Database) -> Shown:
    with ledger.reading() as connection:
        groups = frame_of(connection, events.shown_groups(connection, _EVENTS_LEARNED_FROM))
    groups = groups.sort(groups.columns)
    fits = (groups[name].to_numpy() / 10 for name in ("page_fit", "viewer_fit"))
    flags = (groups[name].to_numpy().astype(bool) for name in ("authors_lead", "picked"))
    views, clicks = groups["views"].to_numpy(), groups["clicks"].to_numpy()
    columns = [hashes_of(groups["ad"]), groups["position"].to_numpy(), *fits, *flags]
    return Shown._make([*columns, np.maximum(views, clicks), clicks])
