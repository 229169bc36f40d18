"""Copies a site into a new folder."""

import shutil
import uuid
from pathlib import Path

from wantads.core.errors import InputError
from wantads.core.settings import SETTINGS_FILE, change_settings
from wantads.sites.site_storage import SiteStorage
from wantads.store import model_folders
from wantads.store.database import Database
from wantads.store.table_copy import copy_tables


def back_up(storage: SiteStorage, target: Path) -> Path:
    """The copy is in SQLite, whatever the site uses."""
    sources = storage.ledger, storage.database  # so that no event names what the copy lacks
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise InputError(f"{target} exists already. Name a new folder.")
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    try:
        draft.mkdir(mode=0o700, parents=True)
        for source in sources:
            _copy(source, draft / source.part.file_name)
        if storage.settings_file.exists():
            shutil.copy(storage.settings_file, draft)
        if storage.settings.database_url:
            change_settings(draft / SETTINGS_FILE, database_url="")
        model_folders.copy_current(storage.folder, draft)
        draft.rename(target)
    except OSError as error:
        raise InputError(f"{target} can't be written: {error.strerror}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return target


def _copy(source: Database, path: Path) -> None:
    path.touch(mode=0o600)
    if source.embedded:
        source.copy_file(path)
        return
    copy = Database(path, source.part)
    try:
        with source.reading() as reader, copy.writing() as writer:
            copy_tables(reader, writer, source.part.metadata)
    finally:
        copy.close()
