"""Merges typed rows into a table, inside the caller's transaction, and counts what changed."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

import polars as pl
import sqlalchemy as sa
from xxhash import xxh3_64_hexdigest

from wantads.core.batches import IDS_A_QUERY
from wantads.core.parallel import progress
from wantads.core.times import UNDATED
from wantads.store.bulk_statements import delete_rows, insert_cells
from wantads.store.change_stamps import next_stamp, record_change
from wantads.store.histories import record_former_urls, record_terms
from wantads.store.pseudonyms import ErasedMembers
from wantads.store.site_schema import EVENTS, MEMBER_COLUMNS, TABLES
from wantads.store.table_queries import count_rows
from wantads.text.urls import canonical_url

Row = dict[str, Any]
_EVENTS_A_BLOCK = 100_000
_REPLACE_COUNT = 'UPDATE SET "count" = excluded."count" WHERE visits."count" != excluded."count"'


class Merged(NamedTuple):
    """How many rows a merge added, updated and retired."""

    added: int
    updated: int
    retired: int = 0


def merge(
    connection: sa.Connection,
    name: str,
    rows: pl.DataFrame,
    keep_only: Collection[str] | None = None,
) -> Merged:
    """Add and update `rows` in the table `name`, and return the counts.

    Columns that `rows` lacks keep their values. If `keep_only` is given, other ids are retired.
    """
    table = TABLES[name]
    stamp = next_stamp(connection)
    if name in EVENTS:
        merged = _merge_events(connection, table, rows)
    else:
        merged = _merge_by_id(connection, table, rows, stamp)
    if keep_only is not None:
        merged = merged._replace(retired=_retire_others(connection, table, keep_only, stamp))
    if any(merged):
        record_change(connection, name, stamp)
        if name == "campaigns":
            record_terms(connection, stamp)
    return merged


def without_erased(connection: sa.Connection, name: str, rows: pl.DataFrame) -> pl.DataFrame:
    """Return the `rows` for the table `name` that name no erased member, who must not return."""
    erased = ErasedMembers.of(connection)
    for column in MEMBER_COLUMNS.get(name, ()):
        if erased.members and column in rows:
            erased_ids = list(filter(erased.is_erased, rows[column].drop_nulls().unique()))
            if erased_ids:
                rows = rows.filter(~pl.col(column).is_in(erased_ids).fill_null(False))
    return rows


def _merge_by_id(
    connection: sa.Connection, table: sa.Table, rows: pl.DataFrame, stamp: int
) -> Merged:
    added = updated = 0
    blank = dict.fromkeys(table.columns.keys()) | {"added": stamp}
    lookup = table.select().where(table.c.id.in_(sa.bindparam("ids", expanding=True)))
    with progress(f"Importing {table.name}", len(rows)) as advance:
        for block in rows.iter_slices(IDS_A_QUERY):
            result = connection.execute(lookup, {"ids": block["id"].to_list()})
            stored = {row["id"]: dict(row) for row in result.mappings()}
            new, changed = [], []
            for row in block.iter_rows(named=True):
                before = stored.get(row["id"])
                after = _apply_row(table.name, before or blank, row)
                if before is None:
                    new.append(after | {"changed": stamp})
                elif after != before:
                    changed.append(after | {"changed": stamp, "key": row["id"]})
            if table.name == "ads":
                urls = ((stored[ad["id"]]["url"], ad["url"]) for ad in changed)
                record_former_urls(connection, (old for old, url in urls if old and old != url))
            if new:
                connection.execute(table.insert(), new)
            if changed:
                connection.execute(table.update().filter_by(id=sa.bindparam("key")), changed)
            added += len(new)
            updated += len(changed)
            advance(len(block))
    return Merged(added, updated)


def _apply_row(name: str, before: Row, row: Row) -> Row:
    """Return what the stored row `before` becomes when `row` is imported over it."""
    after = before | row
    if "status" in after and not row.get("status"):
        # A file that says nothing brings a retired row back, but doesn't undo a pause.
        after["status"] = "paused" if before["status"] == "paused" else "active"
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


def _retire_others(
    connection: sa.Connection, table: sa.Table, kept: Collection[str], stamp: int
) -> int:
    current = connection.scalars(sa.select(table.c.id).where(table.c.status != "retired"))
    gone = [{"key": key} for key in current if key not in kept]
    if gone:
        update = table.update().filter_by(id=sa.bindparam("key"))
        connection.execute(update.values(status="retired", changed=stamp), gone)
    return len(gone)


def _merge_events(connection: sa.Connection, table: sa.Table, rows: pl.DataFrame) -> Merged:
    """An event is identified by its two ids and its time, so importing it again adds nothing."""
    user, target, _ = key = table.primary_key.columns.keys()
    time = pl.col("time").fill_null(UNDATED) if "time" in rows else pl.lit(UNDATED, pl.Int64)
    rows = rows.with_columns(time=time)
    if table.name == "visits":
        total = pl.col("count").fill_null(1).sum() if "count" in rows else pl.len()
        rows = rows.group_by(key).agg(count=total)
    # For a few rows, as from an HTTP call, only their members' events need to be looked at.
    scope = [table.c.user.in_(rows["user"].unique().to_list())] if len(rows) <= IDS_A_QUERY else []
    before = count_rows(connection, table, *scope)
    written = _insert_events(connection, table, rows.select(table.columns.keys()))
    inserted = count_rows(connection, table, *scope) - before
    has_undated = rows["time"].min() == UNDATED
    has_dated = rows["time"].max() != UNDATED
    dropped = 0
    if inserted and (before or (has_undated and has_dated)):
        # An undated event is the same event as a dated one between the same two ids.
        dated = table.alias()
        has_dated_twin = sa.exists().where(
            dated.c[user] == table.c[user],
            dated.c[target] == table.c[target],
            dated.c.time > UNDATED,
        )
        dropped = delete_rows(connection, table, has_dated_twin, *scope, time=UNDATED)
    newly_dated = 0 if has_undated else dropped
    return Merged(added=inserted - dropped, updated=written - inserted + newly_dated)


def _insert_events(connection: sa.Connection, table: sa.Table, rows: pl.DataFrame) -> int:
    """Return the number of rows written. In key order, each page of the table is visited once."""
    order = rows.select(pl.arg_sort_by(table.primary_key.columns.keys())).to_series()
    on_conflict = _REPLACE_COUNT if table.name == "visits" else "NOTHING"
    written = 0
    with progress(f"Importing {table.name}", len(rows)) as advance:
        for start in range(0, len(rows), _EVENTS_A_BLOCK):
            block = rows[order.slice(start, _EVENTS_A_BLOCK)]
            cells: list[Any] = [None] * (len(block) * block.width)
            for position, column in enumerate(block):
                cells[position :: block.width] = column.to_list()
            written += insert_cells(connection, table, cells, on_conflict)
            advance(len(block))
    return written
