"""Reads, changes and removes single rows, through the same checks as an import."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from wantads.core.errors import InputError
from wantads.sites.exports import exported_rows
from wantads.sites.imports import read_for_site
from wantads.sites.site_storage import SiteStorage
from wantads.store import row_updates
from wantads.store.row_merge import merge, without_erased
from wantads.store.table_queries import no_such_row, stored_row
from wantads.tables.grid import LINE
from wantads.tables.read_options import ReadOptions
from wantads.tables.table_schemas import schema_named


def get_row(storage: SiteStorage, name: str, key: str) -> dict[str, Any]:
    """Return the row `key` of the table `name`, as an export has it.

    Raises:
        InputError: The table is unknown, or its rows have no ids.
        NotFoundError: There is no such row, or it is a retired post.
    """
    schema = schema_named(name)
    if "id" not in schema.names:
        raise InputError(f"Rows of {schema.name} have no ids.")
    values = {"id": key, "status": "active"} if schema.name == "posts" else {"id": key}
    with storage.database.reading() as connection:
        rows = exported_rows(connection, schema, values)
    if rows.is_empty():
        raise no_such_row(schema.name, key)
    return rows.row(0, named=True)


def change_row(
    storage: SiteStorage, name: str, key: str, changes: Mapping[str, Any]
) -> dict[str, Any]:
    """Apply `changes` to the row `key` of the table `name`, and return the row.

    Only the given fields are written, so that no other change that was made meanwhile is undone.

    Raises:
        InputError: There is no such row or field, or a value is not valid.
    """
    before = get_row(storage, name, key)
    schema = schema_named(name)
    if not schema.keeps_attributes and (unknown := set(changes) - set(schema.names)):
        raise InputError(f"There is no field {min(unknown)!r}. Use: {', '.join(schema.names)}.")
    # The reader's checks need the required fields, and both dates if either changes.
    needed = [column.name for column in schema.columns if column.required]
    if "start" in changes or "end" in changes:
        needed += ["start", "end"]
    row = {field: before[field] for field in needed if field in before} | {**changes, "id": key}
    rows = read_for_site(storage, [row], schema, ReadOptions()).require_clean(
        "Nothing was changed."
    )
    rows = rows.drop(LINE, *(set(needed) - {*changes, "id"}), strict=False)
    with storage.database.writing() as connection:
        current = stored_row(connection, schema.name, key)
        if "status" in current and not changes.get("status"):
            rows = rows.with_columns(status=pl.lit(current["status"]))
        merge(connection, schema.name, without_erased(connection, schema.name, rows))
    return get_row(storage, name, key)


def retire_row(storage: SiteStorage, name: str, key: str) -> None:
    """Retire the row `key` of the table `name`. It stays, since reports and links still name it.

    Raises:
        InputError: The table's rows can't be retired, or there is no such row.
    """
    if name not in ("ads", "posts", "campaigns"):
        raise InputError("Only ads, posts and campaigns are removed by id. A member is erased.")
    with storage.database.writing() as connection:
        row_updates.update_row(connection, name, key, status="retired")


def remove_visits(storage: SiteStorage, user: str, visited: str) -> int:
    """Delete the visits of the member `user` to `visited`, and return how many rows went."""
    return row_updates.delete_visits(storage.database, storage.ledger, user, visited)


def override_guard(storage: SiteStorage, post: str, sensitive: bool | None) -> None:
    """Set whether `post` is `sensitive`. None leaves it to the guard. Raises `NotFoundError`."""
    with storage.database.writing() as connection:
        row_updates.set_override(connection, post, sensitive)
