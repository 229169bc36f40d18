"""A site's folder: its settings, databases and cache, each opened when first needed."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from wantads.core.errors import InputError
from wantads.core.files import PathLike, atomic_write
from wantads.core.settings import SETTINGS_FILE, Settings, read_settings
from wantads.store.database import LEDGER, SITE, Database, DatabaseLayout

if TYPE_CHECKING:
    from wantads.store.index_cache import IndexCache

UPLOADS = "uploads"  # the console's files, between their preview and their import


class SiteStorage:
    def __init__(self, folder: PathLike | None = None, encoder: PathLike | None = None) -> None:
        if not (named := folder or os.environ.get("WANTADS_SITE")):
            raise InputError("No site is named. Pass --site DIR, or set WANTADS_SITE.")
        self.folder, self.encoder = Path(named).expanduser().absolute(), encoder
        self.settings_file = self.folder / SETTINGS_FILE
        self._settings: tuple[object, Settings] = None, Settings()
        self._serving = False

    @property
    def settings(self) -> Settings:
        """The same object for as long as the file is unchanged."""
        found = self.settings_file.stat() if os.path.exists(self.settings_file) else None
        version = found and (found.st_ino, found.st_mtime_ns, found.st_size)
        if version != self._settings[0]:
            try:
                self._settings = version, read_settings(self.settings_file)
            except InputError as error:
                if not self._serving:
                    raise
                logging.getLogger("wantads").error("%s The earlier settings stay.", error)
                self._settings = version, self._settings[1]
        return self._settings[1]

    @property
    def exists(self) -> bool:
        return os.path.isfile(self.folder / SITE.file_name) or bool(self.settings.database_url)

    @cached_property
    def database(self) -> Database:
        return self._open(SITE)

    @cached_property
    def ledger(self) -> Database:
        return self._open(LEDGER)

    @cached_property
    def cache(self) -> "IndexCache":
        from wantads.store.index_cache import IndexCache
        from wantads.text.encoder import shared_encoder

        folder = Path(os.environ.get("WANTADS_CACHE") or self.folder / "cache")
        return IndexCache(folder, shared_encoder(self.encoder))

    def keep_open(self) -> None:
        """For serving: connections are kept, and a slip in the settings file stops nothing."""
        self.database.keep_open()
        self.ledger.keep_open()
        self._serving = True

    def languages(self) -> frozenset[str]:
        from wantads.text.languages import checked_languages

        return checked_languages(self.settings.languages)

    def create(self, chosen: Settings) -> None:
        self._make(None if chosen.database_url else SITE)
        if not self.settings_file.exists():
            self.settings_file.touch(mode=0o600)  # a database's URL may hold its password
            with atomic_write(self.settings_file) as file:
                file.write(chosen.to_toml().encode())

    @contextmanager
    def in_service(self, alone: bool = False) -> Iterator[None]:
        """Servers share the site. A job that needs it `alone` is refused while one runs."""
        from filelock import ReadWriteLock, Timeout

        lock = ReadWriteLock(self.folder / "serving.lock", is_singleton=False)
        try:
            held = (lock.acquire_write if alone else lock.acquire_read)(blocking=False)
        except Timeout:
            other = "A server is running on" if alone else "Another command is moving"
            raise InputError(f"{other} {self.folder}. Try again when it has stopped.") from None
        with held:
            yield

    def close(self) -> None:
        for name in ("database", "ledger"):
            if opened := vars(self).pop(name, None):
                opened.close()

    def require(self) -> None:
        if not self.exists:
            raise InputError(
                f"There is no site in {self.folder}. Start one with: wantads import ads FILE"
            )

    def _open(self, part: DatabaseLayout) -> Database:
        self.require()
        if self.settings.database_url and os.path.exists(self.folder / SITE.file_name):
            raise InputError(
                f"The settings name a database, but the site's data is still in {SITE.file_name}. "
                "Copy it across with: wantads move"
            )
        return Database(self.settings.database_url or self._make(part), part)

    def _make(self, part: DatabaseLayout | None) -> Path:
        path = self.folder / part.file_name if part else self.folder
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Members' data is for the site's owner alone. SQLite gives its journal the same mode.
            if not path.exists():
                path.touch(mode=0o600)
        except OSError as error:
            raise InputError(f"A site can't be made in {self.folder}: {error.strerror}.") from error
        return path
