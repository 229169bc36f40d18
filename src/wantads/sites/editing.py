"""Reads, changes and removes single rows, through the same checks as an import."""

from collections.abc import Mapping
from typing import Any

import polars as pl
import sqlalchemy as sa

from wantads.foundation.errors import InputError, NotFoundError
from wantads.sites import exporting
from wantads.sites.home import Home
from wantads.store import schema
from wantads.store.catalogue import table_frame
from wantads.store.database import record_change
from wantads.store.events import by_key
from wantads.store.ledger_schema import page_visits
from wantads.store.merging import merge, without_erased
from wantads.store.statements import insert_rows
from wantads.tables.grid import LINE
from wantads.tables.options import ReadOptions
from wantads.tables.reader import read_table
from wantads.tables.schemas import schema_named

_WITH_STATUS = ("ads", "posts", "campaigns")


def row_of(home: Home, name: str, key: str) -> dict[str, Any]:
    """As an export has it."""
    layout = schema_named(name)
    if layout.name in schema.EVENTS:
        raise InputError(f"{layout.name} have no ids.")
    table = schema.metadata.tables[layout.name]
    conditions = [
        table.c.id == key,
        *[table.c.status == "active" for _ in range(table is schema.posts)],
    ]
    with home.database.reading() as connection:
        rows = table_frame(connection, layout.name, exporting.stored_names(layout), *conditions)
    if rows.is_empty():
        raise NotFoundError(f"The site has no {layout.name[:-1]} {key!r}.")
    return exporting.exported(rows, layout).row(0, named=True)


def change(home: Home, name: str, key: str, changes: Mapping[str, Any]) -> None:
    """Only the given fields are written, so that no other change, made meanwhile, is undone."""
    stored, layout, settings = row_of(home, name, key), schema_named(name), home.settings
    if not layout.keeps_attributes and (unknown := set(changes) - set(layout.names)):
        raise InputError(f"There is no field {min(unknown)!r}. Use: {', '.join(layout.names)}.")
    needed = [column.name for column in layout.columns if column.required]
    needed += ["start", "end"] if {"start", "end"} & set(changes) else []
    row = {each: stored[each] for each in needed if each in stored} | {**changes, "id": key}
    options = ReadOptions(time_zone=settings.time_zone, currency=settings.currency or None)
    checked = read_table([row], layout, options).require_clean("Nothing was changed.")
    checked = checked.drop(LINE, *(set(needed) - {*changes, "id"}), strict=False)
    table = schema.metadata.tables[layout.name]
    with home.database.writing() as connection:
        if not (current := connection.execute(table.select().where(table.c.id == key)).first()):
            raise NotFoundError(f"The site has no {layout.name[:-1]} {key!r}.")
        if "status" in table.c and not changes.get("status"):
            checked = checked.with_columns(status=pl.lit(current.status))
        merge(connection, layout.name, without_erased(connection, layout.name, checked))


def retire(home: Home, name: str, key: str) -> None:
    """The row stays, since reports and links that are out still name it."""
    if name not in _WITH_STATUS:
        raise InputError(f"Only {', '.join(_WITH_STATUS)} are removed by id. Erase a member.")
    table = schema.metadata.tables[name]
    with home.database.writing() as connection:
        retired = {"status": "retired", "changed": record_change(connection, name)}
        if not connection.execute(table.update().where(table.c.id == key).values(retired)).rowcount:
            raise NotFoundError(f"The site has no {name[:-1]} {key!r}.")


def remove_visits(home: Home, user: str, visited: str) -> int:
    pair = {"user": user, "visited": visited}
    with home.database.writing() as connection:
        removed = connection.execute(schema.visits.delete().filter_by(**pair)).rowcount
        record_change(connection, "visits")
    served = (page_visits.c.user == user) & (page_visits.c.visited == visited)
    return removed + sum(
        connection.execute(page_visits.delete().where(rows)).rowcount
        for connection, rows in by_key(home.ledger, page_visits, served)
    )


def override(home: Home, post: str, sensitive: bool | None) -> None:
    """The publisher's own verdict on a post, or for None the guard's again."""
    posts, overrides = schema.posts, schema.overrides
    with home.database.writing() as connection:
        touched = posts.update().where(posts.c.id == post)
        if not connection.execute(
            touched.values(changed=record_change(connection, "posts"))
        ).rowcount:
            raise NotFoundError(f"The site has no post {post!r}.")
        connection.execute(sa.delete(overrides).where(overrides.c.post == post))
        insert_rows(connection, overrides, [] if sensitive is None else [(post, sensitive)])
