from wantads.tables.grid import LINE
from wantads.tables.read_options import ReadOptions
from wantads.tables.table_reader import read_table
from wantads.tables.table_schemas import ADS


def rows(source, schema=ADS, **options):
    return read_table(source, schema, ReadOptions(**options)).require_clean().drop(LINE).to_dicts()


def pick(found, *names):
    return [tuple(row.get(name) for name in names) for row in found]
