"""Merges typed rows into a table, inside the caller's transaction, and counts what changed."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

import polars as pl
import sqlalchemy as sa
from xxhash import xxh3_64_hexdigest

from wantads.core.parallel import progress
from wantads.core.times import UNDATED
from wantads.store import site_schema
from wantads.store.api_keys import ErasedMembers
from wantads.store.bulk_statements import IDS_A_QUERY, insert_cells
from wantads.store.database import next_stamp, record_change
from wantads.store.table_queries import count_rows
from wantads.text.urls import canonical_url

Row = dict[str, Any]
_EVENTS_A_BLOCK = 100_000


class Merged(NamedTuple):
    added: int
    updated: int
    retired: int = 0


def merge(
    connection: sa.Connection,
    name: str,
    rows: pl.DataFrame,
    keep_only: Collection[str] | None = None,
) -> Merged:
    """Columns that `rows` lacks keep their values. Ids outside `keep_only` are retired."""
    table, stamp = site_schema.metadata.tables[name], next_stamp(connection)
    if name in site_schema.EVENTS:
        merged = _merge_events(connection, table, rows)
    else:
        merged = _merge_entities(connection, table, rows, stamp)
    if keep_only is not None:
        merged = merged._replace(retired=_retire(connection, table, keep_only, stamp))
    if any(merged):
        record_change(connection, name, stamp)
    return merged


def _merge_entities(
    connection: sa.Connection, table: sa.Table, rows: pl.DataFrame, stamp: int
) -> Merged:
    added = updated = 0
    blank = dict.fromkeys(table.columns.keys()) | {"added": stamp}
    lookup = table.select().where(table.c.id.in_(sa.bindparam("ids", expanding=True)))
    with progress(f"Importing {table.name}", len(rows)) as advance:
        for block in rows.iter_slices(IDS_A_QUERY):
            found = connection.execute(lookup, {"ids": block["id"].to_list()}).mappings()
            stored = {row["id"]: dict(row) for row in found}
            new, changed = [], []
            for row in block.iter_rows(named=True):
                before = stored.get(row["id"])
                after = _combined(table.name, before or blank, row)
                if before is None:
                    new.append(after | {"changed": stamp})
                elif after != before:
                    changed.append(after | {"changed": stamp, "key": row["id"]})
            if new:
                connection.execute(table.insert(), new)
            if changed:
                connection.execute(table.update().where(table.c.id == sa.bindparam("key")), changed)
            added, updated = added + len(new), updated + len(changed)
            advance(len(block))
    return Merged(added, updated)


def _combined(name: str, before: Row, row: Row) -> Row:
    after = before | row
    if "status" in after:
        # A file that says nothing brings a retired row back, but doesn't undo a pause.
        after["status"] = row.get("status") or (
            "paused" if before["status"] == "paused" else "active"
        )
    if name == "posts":
        after["digest"] = xxh3_64_hexdigest(f"{after['title'] or ''}\n{after['text']}".encode())
        after["address"] = after["url"] and canonical_url(after["url"])
    if name == "members":
        attributes = json.loads(before["attributes"] or "{}") | json.loads(row["attributes"])
        filled = {key: value for key, value in sorted(attributes.items()) if value is not None}
        after["attributes"] = json.dumps(filled, ensure_ascii=False) if filled else None
        # An empty cell must not undo an opt-out: only a yes or a no changes these.
        after |= {key: before[key] for key in ("personalize", "minor") if after[key] is None}
    return after


def without_erased(connection: sa.Connection, name: str, rows: pl.DataFrame) -> pl.DataFrame:
    """An import must not bring back a member who was erased."""
    if (erased := ErasedMembers.of(connection)).members:
        for column in (each for each in site_schema.MEMBER_COLUMNS.get(name, ()) if each in rows):
            named = rows[column].drop_nulls().unique()
            if found := [key for key in named if not erased.spares(key)]:
                rows = rows.filter(~pl.col(column).is_in(found).fill_null(False))
    return rows


def _retire(connection: sa.Connection, table: sa.Table, kept: Collection[str], stamp: int) -> int:
    current = connection.scalars(sa.select(table.c.id).where(table.c.status != "retired"))
    if gone := [{"key": key} for key in current if key not in kept]:
        retire = table.update().where(table.c.id == sa.bindparam("key"))
        connection.execute(retire.values(status="retired", changed=stamp), gone)
    return len(gone)


def _merge_events(connection: sa.Connection, table: sa.Table, rows: pl.DataFrame) -> Merged:
    """An event is its two ids and its time, so importing it again adds nothing."""
    key = table.primary_key.columns.keys()
    time = pl.col("time").fill_null(UNDATED) if "time" in rows else pl.lit(UNDATED, pl.Int64)
    rows = rows.with_columns(time.alias("time"))
    if table.name == "visits":
        total = pl.col("count").fill_null(1).sum() if "count" in rows else pl.len()
        rows = rows.group_by(key).agg(total.alias("count"))
    # For a few rows, as from an HTTP call, only their members' events need be looked at.
    theirs = [table.c.user.in_(rows["user"].unique().to_list())] if len(rows) <= IDS_A_QUERY else []
    before = count_rows(connection, table, *theirs)
    written = _insert_events(connection, table, rows.select(table.columns.keys()))
    inserted = count_rows(connection, table, *theirs) - before
    mixed = before or rows["time"].min() == UNDATED != rows["time"].max()
    if not (inserted and mixed):
        return Merged(inserted, written - inserted)
    # An undated event is the same event as a dated one between the same two ids.
    dated = table.alias()
    twin = sa.exists().where(
        *(dated.c[name] == table.c[name] for name in key[:2]), dated.c.time > UNDATED
    )
    dropped = connection.execute(
        table.delete().where(table.c.time == UNDATED, twin, *theirs)
    ).rowcount
    now_dated = dropped if rows["time"].min() != UNDATED else 0
    return Merged(inserted - dropped, written - inserted + now_dated)


def _insert_events(connection: sa.Connection, table: sa.Table, rows: pl.DataFrame) -> int:
    """Returns the number of rows written. In key order, each page of the tree is visited once."""
    key = table.primary_key.columns.keys()
    order = rows.select(pl.arg_sort_by(key)).to_series()
    conflict = "NOTHING"
    if table.name == "visits":
        conflict = 'UPDATE SET "count" = excluded."count" WHERE visits."count" != excluded."count"'

    written = 0
    with progress(f"Importing {table.name}", len(rows)) as advance:
        for start in range(0, len(rows), _EVENTS_A_BLOCK):
            block = rows[order.slice(start, _EVENTS_A_BLOCK)]
            values: list[Any] = [None] * (len(block) * block.width)
            for position, column in enumerate(block):
                values[position :: block.width] = column.to_list()
            written += insert_cells(connection, table, values, conflict)
            advance(len(block))
    return written
