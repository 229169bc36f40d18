"""Brings a table into a site, all or nothing, and takes one out again."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy as sa

from wantads.foundation.errors import InputError
from wantads.foundation.files import PathLike, refuse_overwriting
from wantads.store import catalogue, merging
from wantads.store.database import Database
from wantads.tables.grid import LINE, PROBLEM
from wantads.tables.numbers import money_text
from wantads.tables.reader import Table, with_ids
from wantads.tables.schemas import TIMES, Schema
from wantads.tables.writer import check_format, write_table

_SYNCED = ("ads", "posts")
_REMEDY = "Nothing was imported. Mend them, or pass --rejects FILE to import the rest."


@dataclass(frozen=True)
class Imported:
    table: str
    read: int
    added: int
    updated: int
    unchanged: int  # repeated rows too
    rejected: int
    retired: int
    skipped: int  # not counted as read: totals, variants, drafts and the like
    layout: str
    columns: dict[str, str]
    ignored_columns: list[str]
    dangling: dict[str, int]
    dry_run: bool
    unread_posts: int = 0
    notes: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def rejects_file(path: PathLike | None) -> Path | None:
    if path is not None:
        check_format(Path(path))
    return None if path is None else Path(path)


def check_table(table: Table, schema: Schema, sync: bool, rejects: Path | None) -> None:
    """Everything that can stop an import, before the site is touched or even created."""
    if sync and schema.name not in _SYNCED:
        raise InputError(f"--sync is for {' and '.join(_SYNCED)}.")
    if rejects is None:
        table.require_clean(_REMEDY)
    else:
        refuse_overwriting(rejects, table.grid.name)
    if sync and (table.rows.is_empty() or table.mapped.cells[PROBLEM].is_not_null().any()):
        raise InputError(
            f"{table.grid.name} is empty or has rows that can't be split into cells, so --sync "
            f"can't tell which {schema.name} are gone. Nothing was imported."
        )


def import_table(
    database: Database,
    table: Table,
    schema: Schema,
    sync: bool,
    dry_run: bool,
    rejects: Path | None,
) -> Imported:
    rows, mapped = table.rows.drop(LINE), table.mapped
    # A rejected row is still in the file, so its ad or post isn't retired.
    kept = {*rows["id"], *with_ids(mapped.cells, schema)["id"]} if sync else None
    with database.writing(commit=not dry_run) as connection:
        merged = merging.merge(connection, schema.name, rows, kept)
        dangling = catalogue.dangling_in(connection, schema.name, rows)
        if rejects and not dry_run and (table.rejected or rejects.exists()):
            write_table(_rejected_rows(table), rejects)
    return Imported(
        table=schema.name,
        read=table.read,
        added=merged.added,
        updated=merged.updated,
        unchanged=table.read - table.rejected - merged.added - merged.updated,
        rejected=table.rejected,
        retired=merged.retired,
        skipped=mapped.skipped,
        layout=mapped.layout,
        columns=mapped.origins,
        ignored_columns=mapped.ignored,
        dangling=dangling,
        dry_run=dry_run,
        notes=_notes(table, schema),
    )


def _notes(table: Table, schema: Schema) -> list[str]:
    notes = [table.describe_problems()] if table.rejected else []
    rows, guessed = table.rows, table.grid.guessed_encoding
    if guessed:
        notes.append(
            f"The file is not Unicode, and was read as {guessed}. If it isn't, set --encoding."
        )
    if schema.name == "ads" and "url" in rows and (missing := rows["url"].null_count()):
        shop = table.mapped.layout.startswith(("Shopify", "WooCommerce"))
        remedy = " Pass the shop's address with --base-url." if shop else ""
        notes.append(f"{missing:,} ads have no url, so they can be ranked but not served.{remedy}")
    return notes


def _rejected_rows(table: Table) -> pl.DataFrame:
    """As the file had them, ready to mend and import, with the cause beside each."""
    cause = pl.concat_str("column", "cause", separator=": ", ignore_nulls=True)
    causes = table.problems.group_by(LINE, maintain_order=True).agg(
        cause.str.join("; ").alias("#cause")
    )
    rows = table.grid.cells.drop(PROBLEM).join(causes, on=LINE, maintain_order="left")
    rows = rows.drop("rejected_line", "rejected_because", strict=False)
    return rows.rename({LINE: "rejected_line", "#cause": "rejected_because"})


def exported(connection: sa.Connection, schema: Schema) -> pl.DataFrame:
    """As a user would write it: ISO times in UTC, decimal money, attributes spread out."""
    rows = catalogue.table_frame(
        connection, schema.name, schema.names + ["attributes"] * schema.keeps_attributes
    )
    for column in schema.columns:
        cells = pl.col(column.name)
        if column.kind in TIMES:
            rows = rows.with_columns(
                cells.cast(pl.Datetime("us")).dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
            )
        elif column.kind == "money":
            amounts = [
                None if micros is None else money_text(micros) for micros in rows[column.name]
            ]
            rows = rows.with_columns(pl.Series(column.name, amounts, pl.String))
    if schema.keeps_attributes:
        attributes = [json.loads(text or "{}") for text in rows["attributes"]]
        names = sorted({name for each in attributes for name in each})
        spread = [
            pl.Series(name, [each.get(name) for each in attributes], pl.String) for name in names
        ]
        rows = rows.drop("attributes").with_columns(spread)
    return rows
