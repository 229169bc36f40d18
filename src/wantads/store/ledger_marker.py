"""The note in a site's tables that it has a ledger, so that a lost one is never made anew."""

import sqlalchemy as sa

from wantads.store.bulk_statements import replace_row
from wantads.store.site_schema import facts
from wantads.store.site_values import site_value

_NAME = "has ledger"


def has_ledger(connection: sa.Connection) -> bool:
    """Return whether the site's ledger was ever made."""
    return bool(site_value(connection, _NAME))


def note_ledger(connection: sa.Connection) -> None:
    """Note that the ledger is made. This is no change to the site's data, so it gets no stamp."""
    replace_row(connection, facts, name=_NAME, value="yes")
