"""Copies every table from one database to another, and checks the copy by counts and sums."""

import sqlalchemy as sa

from wantads.core.errors import StoreError
from wantads.core.parallel import progress
from wantads.store.bulk_statements import delete_rows, insert_rows, integer_sum
from wantads.store.database import DatabaseLayout
from wantads.store.table_queries import count_rows

_CHECKED_SUMS = ("charge", "spend", "views", "clicks", "count")


def copy_tables(
    source: sa.Connection, target: sa.Connection, layout: DatabaseLayout
) -> dict[str, int]:
    """Replace the tables of `layout` in `target` with those in `source`. Return their row counts.

    Raises:
        StoreError: A copied table differs from its source.
    """
    counts = {}
    for name, table in layout.metadata.tables.items():
        delete_rows(target, table)
        counts[name] = count_rows(source, table)
        rows = source.execute(table.select().execution_options(yield_per=2000))
        with progress(f"Copying {name}", counts[name]) as advance:
            for block in rows.partitions():
                insert_rows(target, table, block)
                advance(len(block))
        sums = (integer_sum(column) for column in table.c if column.name in _CHECKED_SUMS)
        checksum = sa.select(sa.func.count(), *sums).select_from(table)
        if source.execute(checksum).one() != target.execute(checksum).one():
            raise StoreError(f"The copy of the table {name} differs from its source.")
    return counts
