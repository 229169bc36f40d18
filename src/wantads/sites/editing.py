"""Reads, changes and removes single rows, through the same checks as an import."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from wantads.foundation.errors import InputError, NotFoundError
from wantads.sites import exporting
from wantads.sites.home import Home
from wantads.store import schema
from wantads.store.catalogue import table_frame
from wantads.store.database import record_change
from wantads.store.ledger_schema import page_visits
from wantads.store.statements import insert_rows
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


def changed_row(home: Home, name: str, key: str, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Only what changes, and what an import needs beside it, so that no other change is undone."""
    stored, layout = row_of(home, name, key), schema_named(name)
    if not layout.keeps_attributes and (unknown := set(changes) - set(layout.names)):
        raise InputError(f"There is no field {min(unknown)!r}. Use: {', '.join(layout.names)}.")
    needed = [column.name for column in layout.columns if column.required]
    needed += ["start", "end"] if {"start", "end"} & set(changes) else []
    needed += ["status"] if "status" in stored else []
    return {each: stored[each] for each in needed if each in stored} | {**changes, "id": key}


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
    with home.ledger.writing() as connection:
        return removed + connection.execute(page_visits.delete().filter_by(**pair)).rowcount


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
