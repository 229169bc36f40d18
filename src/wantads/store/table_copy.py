"""Copies every table from one database to another, and proves the copy by counts and sums."""

import sqlalchemy as sa

from wantads.core.errors import StoreError
from wantads.core.parallel import progress
from wantads.store.bulk_statements import insert_rows, integer_sum
from wantads.store.table_queries import count_rows

_SUMMED = ("charge", "spend", "views", "clicks", "count")


def copy_tables(
    source: sa.Connection, target: sa.Connection, tables: sa.MetaData
) -> dict[str, int]:
    """In place of what the target holds. Returns each table's number of rows."""
    counts = {}
    for name, table in tables.tables.items():
        target.execute(table.delete())
        counts[name] = count_rows(source, table)
        rows = source.execute(table.select().execution_options(yield_per=2000))
        with progress(f"Copying {name}", counts[name]) as advance:
            for block in rows.partitions():
                insert_rows(target, table, block)
                advance(len(block))
        sums = (integer_sum(table.c[each]) for each in _SUMMED if each in table.c)
        proof = sa.select(sa.func.count(), *sums).select_from(table)
        if source.execute(proof).one() != target.execute(proof).one():
            raise StoreError(f"The copy of the table {name} differs from its source.")
    return counts
