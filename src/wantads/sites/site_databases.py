"""Opens a site's databases, and tells one that was never made from one that was lost."""

import os
from contextlib import closing
from pathlib import Path

from wantads.core.errors import InputError
from wantads.core.settings import SETTINGS_FILE
from wantads.core.settings_copy import copy_path
from wantads.store import model_folders
from wantads.store.database import LEDGER, MOVED, SITE, Database, DatabaseLayout
from wantads.store.ledger_marker import has_ledger, note_ledger

SERVING_LOCK = "serving.lock"


def was_used(folder: Path) -> bool:
    """Return whether `folder` has a file that is only made once a site's tables exist."""
    traces = (
        copy_path(folder / SETTINGS_FILE),
        folder / LEDGER.file_name,
        (folder / SITE.file_name).with_suffix(MOVED),
        folder / SERVING_LOCK,
    )
    return any(map(os.path.exists, traces)) or _was_trained(folder)


def open_tables(folder: Path, url: str) -> Database:
    """Open the tables of the site in `folder`, which are at `url` if that isn't empty.

    A new site gets its tables and its ledger, and one from an earlier release any that it lacks.

    Raises:
        StoreError: The site had a database that is now missing or damaged.
    """
    tables = _open(folder, url, SITE, may_create=not was_used(folder))
    with tables.reading() as connection:
        if has_ledger(connection):
            return tables
    # Release 0.2 left no note, but it made the ledger before it served or trained.
    had_ledger = os.path.exists(folder / SERVING_LOCK) or _was_trained(folder)
    with closing(_open(folder, url, LEDGER, not had_ledger)), tables.writing() as connection:
        note_ledger(connection)
    return tables


def open_ledger(folder: Path, url: str) -> Database:
    """Open the ledger of a site whose tables have been opened. Raises `StoreError` if lost."""
    return _open(folder, url, LEDGER, may_create=False)


def create_folder(folder: Path, file_name: str | None = None) -> None:
    """Create `folder`, with an empty file if one is named, for their owner's eyes alone."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if file_name and not (folder / file_name).exists():
            (folder / file_name).touch(mode=0o600)  # SQLite gives its journal the same mode
    except OSError as error:
        raise InputError(f"A site can't be made in {folder}: {error.strerror}.") from error


def _open(folder: Path, url: str, layout: DatabaseLayout, may_create: bool) -> Database:
    if may_create and not url:
        create_folder(folder, layout.file_name)
    return Database(url or folder / layout.file_name, layout, may_create)


def _was_trained(folder: Path) -> bool:
    """A model from release 0.1 doesn't count, since that had no ledger."""
    return model_folders.has_serving_part(model_folders.current_model(folder))
