"""Brings a table into a site, all or nothing."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from wantads.core.errors import InputError
from wantads.core.files import PathLike, refuse_overwriting
from wantads.store import row_merge, table_queries
from wantads.store.database import Database
from wantads.tables.grid import LINE, PROBLEM
from wantads.tables.table_reader import Table, with_ids
from wantads.tables.table_schemas import Schema
from wantads.tables.table_writer import check_format, write_table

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


def in_campaign(table: Table, schema: Schema, campaign: str) -> Table:
    if schema.name != "ads":
        raise InputError("--campaign is for ads.")
    return replace(table, rows=table.rows.with_columns(campaign=pl.lit(campaign)))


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
        rows = row_merge.without_erased(connection, schema.name, rows)
        merged = row_merge.merge(connection, schema.name, rows, kept)
        dangling = table_queries.dangling_in(connection, schema.name, rows)
        orphans = (
            table_queries.unknown_campaigns(connection)
            if schema.name in ("ads", "campaigns")
            else []
        )
        if rejects and not dry_run and (table.rejected or rejects.exists()):
            write_table(_rejected_rows(table), rejects)
    erased = len(table.rows) - len(rows)
    notes = [f"{erased:,} rows of erased members were skipped."] * bool(erased)
    if orphans and (schema.name == "campaigns" or any(each.twin for each in orphans)):
        named = ", ".join(map(str, orphans))
        notes.append(f"Some ads can't run, as their campaign is unknown: {named}.")
    return Imported(
        table=schema.name,
        read=table.read - erased,
        added=merged.added,
        updated=merged.updated,
        unchanged=table.read - erased - table.rejected - merged.added - merged.updated,
        rejected=table.rejected,
        retired=merged.retired,
        skipped=mapped.skipped + erased,
        layout=mapped.layout,
        columns=mapped.origins,
        ignored_columns=mapped.ignored,
        dangling=dangling,
        dry_run=dry_run,
        notes=_notes(table, schema) + notes,
    )


def import_rows(scratch: Database, name: str, rows: pl.DataFrame) -> None:
    """Checked rows, into a database that is nobody's site."""
    with scratch.writing() as connection:
        row_merge.merge(connection, name, rows)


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
