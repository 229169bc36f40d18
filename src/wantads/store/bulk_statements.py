"""Common statements, most of them for many rows, that work alike in SQLite and PostgreSQL."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import sqlalchemy as sa

Record = sa.Row[*tuple[Any, ...]]
_ROWS_A_STATEMENT = 200  # one statement for each row would spend most of its time in the driver


def insert_cells(
    connection: sa.Connection, table: sa.Table, cells: list[Any], on_conflict: str = ""
) -> int:
    """Insert rows that are given as one flat list, and return how many were written.

    Args:
        connection: A connection that may write.
        table: The table to insert into.
        cells: The values of one row after another, each in the order of the table's columns.
        on_conflict: The SQL that follows ``ON CONFLICT (key) DO``, such as ``NOTHING``.
    """
    width = len(table.columns)
    placeholder = "?" if connection.dialect.name == "sqlite" else "%s"
    row = f"({', '.join([placeholder] * width)})"
    opening = f"INSERT INTO {table.name} ({_quote(table.columns.keys())}) VALUES "
    key = _quote(table.primary_key.columns.keys())
    ending = f" ON CONFLICT ({key}) DO {on_conflict}" if on_conflict else ""
    full_size = width * _ROWS_A_STATEMENT
    remainder = len(cells) % full_size
    split = len(cells) - remainder
    written = 0
    for part, size in ((cells[:split], full_size), (cells[split:], remainder)):
        if part:
            statement = opening + ", ".join([row] * (size // width)) + ending
            batches = [tuple(part[start : start + size]) for start in range(0, len(part), size)]
            options = {"preserve_rowcount": True}
            written += connection.exec_driver_sql(statement, batches, options).rowcount
    return written


def insert_rows(
    connection: sa.Connection, table: sa.Table, rows: Iterable[Sequence[Any]], on_conflict: str = ""
) -> int:
    """Do the same as `insert_cells` for `rows`, each in the order of the table's columns."""
    return insert_cells(connection, table, list(chain.from_iterable(rows)), on_conflict)


def replace_row(connection: sa.Connection, table: sa.Table, **values: Any) -> None:
    """Insert one row with these `values`, in place of any row that has the same key."""
    delete_rows(connection, table, *(column == values[column.name] for column in table.primary_key))
    connection.execute(table.insert().values(values))


def delete_rows(connection: sa.Connection, table: sa.Table, *conditions: Any, **values: Any) -> int:
    """Delete the rows that meet the `conditions` and have these `values`. Return how many."""
    return connection.execute(table.delete().where(*conditions).filter_by(**values)).rowcount


def add_to_counters(
    connection: sa.Connection, table: sa.Table, amounts: Mapping[Any, Sequence[float]]
) -> None:
    """Add `amounts`, by key, to a `table` of keys and then counters. A new row starts at zero."""
    counters = [column.name for column in table.columns if not column.primary_key]
    sums = ", ".join(f'"{name}" = {table.name}."{name}" + excluded."{name}"' for name in counters)
    rows = ((*key, *values) for key, values in amounts.items())
    insert_rows(connection, table, rows, f"UPDATE SET {sums}")


def integer_sum(column: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
    """Return the sum of `column` as an integer, where SQL would give a decimal or a null."""
    return sa.cast(sa.func.coalesce(sa.func.sum(column), 0), sa.BigInteger)


def _quote(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
