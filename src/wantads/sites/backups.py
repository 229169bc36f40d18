"""Copies a site into a new folder."""

import shutil
import uuid
from pathlib import Path

from wantads.foundation.errors import InputError
from wantads.foundation.settings import SETTINGS_FILE, change_settings
from wantads.sites.home import Home
from wantads.store import models
from wantads.store.copying import copy_tables
from wantads.store.database import Database


def back_up(home: Home, target: Path) -> Path:
    """The copy is in SQLite, whatever the site uses."""
    sources = home.ledger, home.database  # so that no event names what the copy lacks
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise InputError(f"{target} exists already. Name a new folder.")
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    try:
        draft.mkdir(mode=0o700, parents=True)
        for source in sources:
            _copy(source, draft / source.part.file_name)
        if home.settings_file.exists():
            shutil.copy(home.settings_file, draft)
        if home.settings.database_url:
            change_settings(draft / SETTINGS_FILE, database_url="")
        models.copy_current(home.folder, draft)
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
