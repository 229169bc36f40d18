"""Statements for many rows at once, which read the same in SQLite and PostgreSQL."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

import sqlalchemy as sa

Record = sa.Row[*tuple[Any, ...]]
Item = TypeVar("Item")
_ROWS_A_STATEMENT = 200  # one statement a row would spend most of its time in the driver
IDS_A_QUERY = 900


def insert_cells(
    connection: sa.Connection, table: sa.Table, cells: list[Any], on_conflict: str = ""
) -> int:
    """`cells` holds row after row, in the table's order. Returns how many rows were written."""
    width, mark = len(table.columns), "?" if connection.dialect.name == "sqlite" else "%s"
    row = f"({', '.join([mark] * width)})"
    opening = f"INSERT INTO {table.name} ({_quoted(table.columns.keys())}) VALUES "
    key = _quoted(table.primary_key.columns.keys())
    ending = f" ON CONFLICT ({key}) DO {on_conflict}" if on_conflict else ""
    whole = len(cells) - len(cells) % (width * _ROWS_A_STATEMENT)
    written = 0
    for part, size in ((cells[:whole], _ROWS_A_STATEMENT), (cells[whole:], None)):
        if part:
            size = size or len(part) // width
            batches = list(zip(*[iter(part)] * (size * width), strict=True))
            statement = opening + ", ".join([row] * size) + ending
            counted = {"preserve_rowcount": True}
            written += connection.exec_driver_sql(statement, batches, counted).rowcount
    return written


def insert_rows(
    connection: sa.Connection, table: sa.Table, rows: Iterable[Sequence[Any]], on_conflict: str = ""
) -> int:
    return insert_cells(connection, table, list(chain.from_iterable(rows)), on_conflict)


def add_to_counters(
    connection: sa.Connection, table: sa.Table, amounts: Mapping[Any, Sequence[float]]
) -> None:
    """Add to a table of counters, whose key columns come first. A missing row starts at zero."""
    counters = [column.name for column in table.columns if not column.primary_key]
    sums = ", ".join(f'"{name}" = {table.name}."{name}" + excluded."{name}"' for name in counters)
    rows = ((*key, *values) for key, values in amounts.items())
    insert_rows(connection, table, rows, f"UPDATE SET {sums}")


def integer_sum(column: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
    """PostgreSQL would sum whole numbers to a decimal, and no rows to null."""
    return sa.cast(sa.func.coalesce(sa.func.sum(column), 0), sa.BigInteger)


def in_batches(items: Iterable[Item], size: int = IDS_A_QUERY) -> Iterator[list[Item]]:
    remaining = iter(items)
    while step := list(islice(remaining, size)):
        yield step


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
