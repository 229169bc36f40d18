"""Reads, changes and removes single rows, through the same checks as an import."""

from collections.abc import Mapping
from typing import Any

import polars as pl
import sqlalchemy as sa

from wantads.core.errors import InputError, NotFoundError
from wantads.sites import exports
from wantads.sites.site_storage import SiteStorage
from wantads.store import site_schema
from wantads.store.bulk_statements import insert_rows
from wantads.store.database import record_change
from wantads.store.ledger_events import by_key
from wantads.store.ledger_schema import page_visits
from wantads.store.row_merge import merge, without_erased
from wantads.store.table_queries import table_frame
from wantads.tables.grid import LINE
from wantads.tables.read_options import ReadOptions
from wantads.tables.table_reader import read_table
from wantads.tables.table_schemas import schema_named

_WITH_STATUS = ("ads", "posts", "campaigns")


def row_of(storage: SiteStorage, name: str, key: str) -> dict[str, Any]:
    """As an export has it."""
    layout = schema_named(name)
    if layout.name in site_schema.EVENTS:
        raise InputError(f"{layout.name} have no ids.")
    table = site_schema.metadata.tables[layout.name]
    conditions = [
        table.c.id == key,
        *[table.c.status == "active" for _ in range(table is site_schema.posts)],
    ]
    with storage.database.reading() as connection:
        rows = table_frame(connection, layout.name, exports.stored_names(layout), *conditions)
    if rows.is_empty():
        raise NotFoundError(f"The site has no {layout.name[:-1]} {key!r}.")
    return exports.exported(rows, layout).row(0, named=True)


def change(storage: SiteStorage, name: str, key: str, changes: Mapping[str, Any]) -> None:
    """Only the given fields are written, so that no other change, made meanwhile, is undone."""
    stored, layout, settings = row_of(storage, name, key), schema_named(name), storage.settings
    if not layout.keeps_attributes and (unknown := set(changes) - set(layout.names)):
        raise InputError(f"There is no field {min(unknown)!r}. Use: {', '.join(layout.names)}.")
    needed = [column.name for column in layout.columns if column.required]
    needed += ["start", "end"] if {"start", "end"} & set(changes) else []
    row = {each: stored[each] for each in needed if each in stored} | {**changes, "id": key}
    options = ReadOptions(time_zone=settings.time_zone, currency=settings.currency or None)
    checked = read_table([row], layout, options).require_clean("Nothing was changed.")
    checked = checked.drop(LINE, *(set(needed) - {*changes, "id"}), strict=False)
    table = site_schema.metadata.tables[layout.name]
    with storage.database.writing() as connection:
        if not (current := connection.execute(table.select().where(table.c.id == key)).first()):
            raise NotFoundError(f"The site has no {layout.name[:-1]} {key!r}.")
        if "status" in table.c and not changes.get("status"):
            checked = checked.with_columns(status=pl.lit(current.status))
        merge(connection, layout.name, without_erased(connection, layout.name, checked))


def retire(storage: SiteStorage, name: str, key: str) -> None:
    """The row stays, since reports and links that are out still name it."""
    if name not in _WITH_STATUS:
        raise InputError(f"Only {', '.join(_WITH_STATUS)} are removed by id. Erase a member.")
    table = site_schema.metadata.tables[name]
    with storage.database.writing() as connection:
        retired = {"status": "retired", "changed": record_change(connection, name)}
        if not connection.execute(table.update().where(table.c.id == key).values(retired)).rowcount:
            raise NotFoundError(f"The site has no {name[:-1]} {key!r}.")


def remove_visits(storage: SiteStorage, user: str, visited: str) -> int:
    pair = {"user": user, "visited": visited}
    with storage.database.writing() as connection:
        removed = connection.execute(site_schema.visits.delete().filter_by(**pair)).rowcount
        record_change(connection, "visits")
    served = (page_visits.c.user == user) & (page_visits.c.visited == visited)
    return removed + sum(
        connection.execute(page_visits.delete().where(rows)).rowcount
        for connection, rows in by_key(storage.ledger, page_visits, served)
    )


def override(storage: SiteStorage, post: str, sensitive: bool | None) -> None:
    """The publisher's own verdict on a post, or for None the guard's again."""
    posts, overrides = site_schema.posts, site_schema.overrides
    with storage.database.writing() as connection:
        touched = posts.update().where(posts.c.id == post)
        if not connection.execute(
            touched.values(changed=record_change(connection, "posts"))
        ).rowcount:
            raise NotFoundError(f"The site has no post {post!r}.")
        connection.execute(sa.delete(overrides).where(overrides.c.post == post))
        insert_rows(connection, overrides, [] if sensitive is None else [(post, sensitive)])
