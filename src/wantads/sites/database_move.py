"""Moves a site's SQLite databases into PostgreSQL."""

from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from wantads.core.errors import InputError
from wantads.core.money import format_money
from wantads.core.settings import change_settings
from wantads.sites.site_storage import SiteStorage
from wantads.store.api_keys import site_value
from wantads.store.bulk_statements import integer_sum
from wantads.store.database import LEDGER, MOVED, SITE, Database, latest_stamp
from wantads.store.ledger_entries import last_number
from wantads.store.ledger_schema import balances
from wantads.store.table_copy import copy_tables


@dataclass(frozen=True)
class Moved:
    rows: dict[str, int]  # by table, and the same on both sides
    spend: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def move(storage: SiteStorage, url: str) -> Moved:
    """The old files stay, under names that nothing opens."""
    files = [storage.folder / part.file_name for part in (SITE, LEDGER)]
    if not files[0].exists():
        raise InputError(f"{storage.folder} has no SQLite database to move.")
    with storage.in_service(alone=True):
        storage.close()
        if not files[1].exists():
            files[1].touch(mode=0o600)
        old = Database(files[0], SITE), Database(files[1], LEDGER)
        new = Database(url, SITE), Database(url, LEDGER)
        try:
            # Holding the writers' locks keeps any import or event from being left behind.
            with old[0].writing() as site, old[1].writing() as ledger:
                with new[0].writing() as site_copy, new[1].writing() as ledger_copy:
                    _require_empty(site, ledger, site_copy, ledger_copy, new[0].name)
                    rows = copy_tables(site, site_copy, SITE.metadata)
                    rows |= copy_tables(ledger, ledger_copy, LEDGER.metadata)
                    spend = ledger_copy.scalar(sa.select(integer_sum(balances.c.spend))) or 0
                change_settings(storage.settings_file, database_url=url)
                for file in files:  # turns away a writer that is already waiting
                    file.with_suffix(MOVED).touch()
            for database in old:
                database.drop_history()
        finally:
            for database in (*old, *new):
                database.close()
        for file in files:
            file.rename(file.with_suffix(MOVED))
    return Moved(rows, format_money(spend))


def _require_empty(
    site: sa.Connection,
    ledger: sa.Connection,
    site_copy: sa.Connection,
    ledger_copy: sa.Connection,
    name: str,
) -> None:
    """What an interrupted move of this same site left behind may be replaced."""
    ours = site_value(site, "link secret") == site_value(site_copy, "link secret")
    newer = latest_stamp(site_copy) > latest_stamp(site) or last_number(ledger_copy) > last_number(
        ledger
    )
    if newer if ours else latest_stamp(site_copy):
        raise InputError(f"{name} already holds a site. Name an empty database.")
