"""Reads what a site holds: whole tables, counts, and references that point nowhere."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import sqlalchemy as sa

from wantads.core.times import UNDATED
from wantads.store import site_schema
from wantads.store.bulk_statements import in_batches
from wantads.store.site_schema import ads, campaigns, clicks, members, posts, visits

if TYPE_CHECKING:
    import polars as pl

_ROWS_A_BLOCK = 5000  # few enough to stay in the processor's cache
# A column, what it should name, and where that may be found. Members need not be listed.
REFERENCES = (
    (clicks.c.ad, "clicks on an unknown ad", (ads.c.id,)),
    (ads.c.campaign, "ads of an unknown campaign", (campaigns.c.id,)),
    (
        visits.c.visited,
        "visits to an unknown member",
        (members.c.id, clicks.c.user, posts.c.author, visits.c.user),
    ),
)


def query_frame(connection: sa.Connection, query: sa.Select[Any]) -> "pl.DataFrame":
    import polars as pl

    kinds: dict[str, Any] = {
        column.name: column.type.python_type for column in query.selected_columns
    }
    cursor = connection.execute(query).cursor
    blocks = [pl.DataFrame(schema=kinds)]
    while rows := cursor.fetchmany(_ROWS_A_BLOCK):
        columns = (
            pl.Series(name, [row[place] for row in rows], kind, strict=False)
            for place, (name, kind) in enumerate(kinds.items())
        )
        blocks.append(pl.DataFrame(list(columns)))
    return pl.concat(blocks, rechunk=True)


def table_frame(
    connection: sa.Connection, name: str, columns: Sequence[str], *conditions: Any
) -> "pl.DataFrame":
    """In key order, and by default without retired posts. An event with no time has a null one."""
    import polars as pl

    table = site_schema.metadata.tables[name]
    query = sa.select(*(table.c[column] for column in columns)).order_by(*table.primary_key)
    if table is posts and not conditions:
        conditions = (posts.c.status == "active",)
    frame = query_frame(connection, query.where(*conditions))
    if name in site_schema.EVENTS and "time" in frame:
        frame = frame.with_columns(pl.col("time").replace(UNDATED, None))
    return frame


def count_rows(connection: sa.Connection, table: sa.FromClause, *conditions: Any) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(table).where(*conditions)) or 0


def dangling(connection: sa.Connection) -> dict[str, int]:
    found = {
        label: count_rows(
            connection,
            column.table,
            column.is_not(None),
            *(~_known(column, place) for place in places),
        )
        for column, label, places in REFERENCES
    }
    return {label: number for label, number in found.items() if number}


def dangling_in(connection: sa.Connection, name: str, rows: "pl.DataFrame") -> dict[str, int]:
    """The same for rows in hand, which spares a scan of a large table."""
    found = {}
    for column, label, places in REFERENCES:
        if column.table.name == name and column.name in rows:
            unknown = set(rows[column.name].drop_nulls().unique())
            for place in places:
                unknown -= set(_present(connection, place, list(unknown)))
            if unknown:
                found[label] = int(rows[column.name].is_in(list(unknown)).sum())
    return found


def id_in_other_case(connection: sa.Connection, key: str, *columns: sa.Column[Any]) -> str | None:
    """The id that was probably meant, where the site has `key` only in another letter case."""
    if any(connection.scalar(sa.select(sa.exists().where(column == key))) for column in columns):
        return None
    alike = (sa.select(c).where(sa.func.lower(c) == sa.func.lower(key)).limit(1) for c in columns)
    return next(filter(None, map(connection.scalar, alike)), None)


class Unknown(NamedTuple):
    id: str
    twin: str | None

    def __str__(self) -> str:
        return f"{self.id!r}" + (f" (the site has {self.twin!r})" if self.twin else "")


def unknown_campaigns(connection: sa.Connection) -> list[Unknown]:
    """A few that ads name and the site lacks."""
    named = (
        sa.select(ads.c.campaign).distinct().where(ads.c.campaign.not_in(sa.select(campaigns.c.id)))
    )
    found = connection.scalars(
        named.where(ads.c.campaign.is_not(None), ads.c.status == "active").limit(3)
    )
    return [Unknown(key, id_in_other_case(connection, key, campaigns.c.id)) for key in found.all()]


def _known(column: sa.Column[Any], place: sa.Column[Any]) -> sa.Exists:
    return sa.exists().where(place.table.alias().c[place.name] == column)


def _present(connection: sa.Connection, place: sa.Column[Any], ids: list[str]) -> Iterator[str]:
    for step in in_batches(ids):
        yield from connection.scalars(sa.select(place).distinct().where(place.in_(step)))
