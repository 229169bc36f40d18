"""A site's tables and raw events, written as a user would write them."""

import json

import polars as pl
import sqlalchemy as sa

from wantads.core.errors import InputError
from wantads.core.money import format_money
from wantads.sites.reports import DayLike, days_of
from wantads.sites.served_events import events_frame
from wantads.sites.site_storage import SiteStorage
from wantads.store.ledger_events import between
from wantads.store.ledger_schema import events
from wantads.store.site_schema import EVENTS
from wantads.store.table_queries import query_frame, table_frame
from wantads.tables.table_schemas import TIMES, Schema, schema_named


def exported_table(storage: SiteStorage, name: str, first: DayLike, last: DayLike) -> pl.DataFrame:
    if name.lower() == "events":
        with storage.ledger.reading() as connection:
            return raw_events(
                connection, *between(*days_of(first, last, storage.settings.time_zone))
            )
    schema = schema_named(name)
    if first or last:
        raise InputError("--from and --to are for events.")
    with storage.database.reading() as connection:
        if schema.name in EVENTS:
            return exported(
                events_frame(connection, storage.ledger, schema.name, storage.settings), schema
            )
        return exported(table_frame(connection, schema.name, stored_names(schema)), schema)


def raw_events(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> pl.DataFrame:
    """Long numbers are written as text, which a spreadsheet won't round."""
    chosen = sa.select(*(column for column in events.c if column.name != "link"))
    rows = query_frame(connection, chosen.where(*conditions).order_by(events.c.number))
    return rows.with_columns(
        _as_times(rows["time"]),
        _as_money(rows["charge"]),
        pl.format("e{}", "number").alias("number"),
        pl.format("v{}", "visitor").alias("visitor"),
        pl.format("m{}", "model").alias("model"),
        pl.col("page_fit", "viewer_fit") / 100,
    ).rename({"number": "event"})


def _as_times(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.Datetime("us")).dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")


def _as_money(cells: pl.Series) -> pl.Series:
    texts = {micros: format_money(micros) for micros in cells.drop_nulls().unique()}
    return cells.replace_strict(texts, default=None, return_dtype=pl.String).cast(pl.String)


def stored_names(schema: Schema) -> list[str]:
    return schema.names + ["attributes"] * schema.keeps_attributes


def exported(rows: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    """As a user would write it: ISO times in UTC, decimal money, attributes spread out."""
    for column in (each for each in schema.columns if each.name in rows):
        if column.kind in TIMES:
            rows = rows.with_columns(_as_times(rows[column.name]))
        elif column.kind == "money":
            rows = rows.with_columns(_as_money(rows[column.name]))
    if schema.keeps_attributes:
        attributes = [json.loads(text or "{}") for text in rows["attributes"]]
        names = sorted({name for each in attributes for name in each})
        spread = [
            pl.Series(name, [each.get(name) for each in attributes], pl.String) for name in names
        ]
        rows = rows.drop("attributes").with_columns(spread)
    return rows
