"""A site's folder: its settings, databases and cache, each opened when it is first needed."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from wantads.core.errors import InputError
from wantads.core.files import PathLike, atomic_write
from wantads.core.remedies import Remedy
from wantads.core.settings import (
    SETTINGS_FILE,
    Settings,
    damaged_settings,
    parse_settings,
    read_settings_text,
)
from wantads.core.settings_copy import copy_path, read_copy, save_copy
from wantads.sites.site_databases import (
    SERVING_LOCK,
    create_folder,
    open_ledger,
    open_tables,
    was_used,
)
from wantads.store.database import SITE, Database

if TYPE_CHECKING:
    from wantads.store.index_cache import IndexCache

UPLOADS = "uploads"  # the folder for the console's files, between their preview and their import
LOCAL_URL = "http://127.0.0.1:8000"  # where links lead if the settings have no `public_url`


class SiteStorage:
    """Everything that a site keeps. The folder need not exist yet.

    Args:
        folder: The site's folder, by default the one in `WANTADS_SITE`.
        encoder: A folder with the sentence encoder, in place of the downloaded one.

    Raises:
        InputError: No folder is named.
    """

    def __init__(self, folder: PathLike | None = None, encoder: PathLike | None = None) -> None:
        folder = folder or os.environ.get("WANTADS_SITE")
        if not folder:
            raise InputError("No site is named.", Remedy.NAME_SITE)
        self.folder = Path(folder).expanduser().absolute()
        self.encoder = encoder
        self.settings_file = self.folder / SETTINGS_FILE
        # The file's version with its settings: one value, so that threads see both change together.
        self._settings: tuple[object, Settings] | None = None
        self._settings_problem = ""
        self._serving = False
        self._served_url: str | None = None

    @property
    def settings(self) -> Settings:
        """The settings, as the same object until the file changes.

        Raises:
            InputError: The file is bad or lost. A server keeps the last good settings instead.
        """
        version = _version_of(self.settings_file)
        known = self._settings
        if known and version and version == known[0]:
            return known[1]
        try:
            settings = self._read_settings()
        except InputError as error:
            last_good = self._last_good_settings() if self._serving else None
            if last_good is None:
                raise
            if str(error) != self._settings_problem:
                logging.getLogger("wantads").error("%s The earlier settings stay.", error)
            self._settings_problem = str(error)
            self._settings = None, last_good
            return last_good
        self._settings_problem = ""
        self._settings = version, settings
        return settings

    @property
    def exists(self) -> bool:
        """Whether the folder holds a site, even a damaged one."""
        has_tables = os.path.isfile(self.folder / SITE.file_name)
        return has_tables or was_used(self.folder) or bool(self.settings.database_url)

    @property
    def base_url(self) -> str:
        """What links begin with when no HTTP request names a host."""
        return self.settings.public_url.rstrip("/") or LOCAL_URL

    @cached_property
    def database(self) -> Database:
        """The site's tables. Raises `InputError` if there is no site, or `StoreError` if lost."""
        self.require()
        url = self._database_url()
        self.write_missing_settings(self.settings)
        tables = open_tables(self.folder, url)
        if not read_copy(self.settings_file):
            save_copy(self.settings_file, read_settings_text(self.settings_file))
        return tables

    @cached_property
    def ledger(self) -> Database:
        """The site's events and their sums. It raises the same errors as `database`."""
        _ = self.database  # opening it gives a new site its ledger
        return open_ledger(self.folder, self._database_url())

    @cached_property
    def cache(self) -> "IndexCache":
        """The cache of vectors and indexes, in `WANTADS_CACHE` or else in the site's folder."""
        from wantads.store.index_cache import IndexCache
        from wantads.text.encoder import shared_encoder

        folder = Path(os.environ.get("WANTADS_CACHE") or self.folder / "cache")
        return IndexCache(folder, shared_encoder(self.encoder))

    def keep_open(self, database_url: str) -> None:
        """Prepare for serving: keep connections, and let no slip in the settings stop the site.

        `database_url` is that setting as it was when the server started. All its workers must use
        one ledger, even those that start after the setting was edited.
        """
        self._serving = True
        self._served_url = database_url
        self.database.keep_open()
        self.ledger.keep_open()

    def languages(self) -> frozenset[str]:
        """Return the languages that the settings allow. Raises `InputError` for an unknown one."""
        from wantads.text.languages import checked_languages

        return checked_languages(self.settings.languages)

    def initialize(
        self, time_zone: str, currency: str, languages: Iterable[str], database_url: str
    ) -> None:
        """Create a new site. `Site.init` describes the arguments and errors."""
        from wantads.text.languages import checked_languages

        if was_used(self.folder) and not self.settings_file.exists():
            raise damaged_settings(self.settings_file, "is missing")
        if self.settings_file.exists():
            raise InputError(f"{self.folder} is a site already. Edit its {SETTINGS_FILE}.")
        settings = Settings(
            time_zone=time_zone,
            currency=currency.upper(),
            languages=tuple(sorted(checked_languages(languages))),
            database_url=database_url,
        )
        if database_url:
            Database(database_url).close()  # a wrong URL must fail before anything is written
        self.create(settings)

    def create(self, settings: Settings) -> None:
        """Create the site's files that are missing. A new settings file gets these `settings`."""
        self.write_missing_settings(settings)
        if not settings.database_url:
            create_folder(self.folder, SITE.file_name)
        _ = self.database

    def write_missing_settings(self, settings: Settings) -> None:
        """Give a new site a file with these `settings`. It is private: it may hold a password."""
        if not os.path.exists(self.settings_file) and not was_used(self.folder):
            create_folder(self.folder)
            with atomic_write(self.settings_file, private=True) as file:
                file.write(settings.to_toml().encode())

    @contextmanager
    def in_service(self, alone: bool = False) -> Iterator[None]:
        """Hold the site together with other servers, or `alone`. Raises `InputError` on a clash."""
        from filelock import ReadWriteLock, Timeout

        lock = ReadWriteLock(self.folder / SERVING_LOCK, is_singleton=False)
        acquire = lock.acquire_write if alone else lock.acquire_read
        try:
            held = acquire(blocking=False)
        except Timeout:
            other = "A server is running on" if alone else "Another command is moving"
            raise InputError(f"{other} {self.folder}. Try again when it has stopped.") from None
        with held:
            yield

    def close(self) -> None:
        """Close the databases. They are opened again when they are next needed."""
        for name in ("database", "ledger"):
            if database := vars(self).pop(name, None):
                database.close()

    def require(self) -> None:
        """Raise `InputError` unless the folder holds a site."""
        if not self.exists:
            raise InputError(
                f"There is no site in {self.folder}.", Remedy.IMPORT_TABLE, table="ads"
            )

    def _database_url(self) -> str:
        url = self.settings.database_url if self._served_url is None else self._served_url
        if url and os.path.exists(self.folder / SITE.file_name):
            cause = f"The settings name a database, but the data is still in {SITE.file_name}."
            raise InputError(cause, Remedy.MOVE_DATABASE)
        return url

    def _read_settings(self) -> Settings:
        # Asked first, since another process may be creating the site, which begins with this file.
        is_established = was_used(self.folder)
        text = read_settings_text(self.settings_file)
        if is_established and not text:
            raise damaged_settings(self.settings_file, "is missing")
        settings = parse_settings(text, self.settings_file)
        if settings.languages:
            from wantads.text.languages import checked_languages

            checked_languages(settings.languages)
        if is_established:  # the copy itself shows that a site exists, so a new one has none yet
            save_copy(self.settings_file, text)
        return settings

    def _last_good_settings(self) -> Settings | None:
        if self._settings:
            return self._settings[1]
        text = read_copy(self.settings_file)
        return parse_settings(text, copy_path(self.settings_file)) if text else None


def _version_of(path: Path) -> tuple[int, int, int] | None:
    try:
        stat = path.stat()
    except (OSError, ValueError):
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size
