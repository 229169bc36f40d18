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
from wantads.core.settings import SETTINGS_FILE, Settings, read_settings
from wantads.store.database import LEDGER, SITE, Database, DatabaseLayout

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
        self._settings: tuple[object, Settings] = None, Settings()
        self._serving = False

    @property
    def settings(self) -> Settings:
        """The settings, as the same object until the file changes. Raises `InputError` if bad."""
        stat = self.settings_file.stat() if os.path.exists(self.settings_file) else None
        version = stat and (stat.st_ino, stat.st_mtime_ns, stat.st_size)
        known_version, settings = self._settings
        if version != known_version:
            try:
                settings = read_settings(self.settings_file)
            except InputError as error:
                if not self._serving:
                    raise
                logging.getLogger("wantads").error("%s The earlier settings stay.", error)
            self._settings = version, settings
        return settings

    @property
    def exists(self) -> bool:
        """Whether the folder holds a site."""
        return os.path.isfile(self.folder / SITE.file_name) or bool(self.settings.database_url)

    @property
    def base_url(self) -> str:
        """What links begin with when no HTTP request names a host."""
        return self.settings.public_url.rstrip("/") or LOCAL_URL

    @cached_property
    def database(self) -> Database:
        """The site's tables. Raises `InputError` if there is no site."""
        return self._open(SITE)

    @cached_property
    def ledger(self) -> Database:
        """The site's events and their sums. Raises `InputError` if there is no site."""
        return self._open(LEDGER)

    @cached_property
    def cache(self) -> "IndexCache":
        """The cache of vectors and indexes, in `WANTADS_CACHE` or else in the site's folder."""
        from wantads.store.index_cache import IndexCache
        from wantads.text.encoder import shared_encoder

        folder = Path(os.environ.get("WANTADS_CACHE") or self.folder / "cache")
        return IndexCache(folder, shared_encoder(self.encoder))

    def keep_open(self) -> None:
        """Prepare for serving: keep connections, and let no slip in the settings stop the site."""
        self.database.keep_open()
        self.ledger.keep_open()
        self._serving = True

    def languages(self) -> frozenset[str]:
        """Return the languages that the settings allow. Raises `InputError` for an unknown one."""
        from wantads.text.languages import checked_languages

        return checked_languages(self.settings.languages)

    def initialize(
        self, time_zone: str, currency: str, languages: Iterable[str], database_url: str
    ) -> None:
        """Create a new site. `Site.init` describes the arguments and errors."""
        from wantads.text.languages import checked_languages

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
        if not settings.database_url:
            self._create_file(SITE.file_name)
        if not self.settings_file.exists():
            with atomic_write(self._create_file(SETTINGS_FILE)) as file:
                file.write(settings.to_toml().encode())

    @contextmanager
    def in_service(self, alone: bool = False) -> Iterator[None]:
        """Hold the site together with other servers, or `alone`. Raises `InputError` on a clash."""
        from filelock import ReadWriteLock, Timeout

        lock = ReadWriteLock(self.folder / "serving.lock", is_singleton=False)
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

    def _open(self, layout: DatabaseLayout) -> Database:
        self.require()
        if self.settings.database_url and os.path.exists(self.folder / SITE.file_name):
            cause = f"The settings name a database, but the data is still in {SITE.file_name}."
            raise InputError(cause, Remedy.MOVE_DATABASE)
        return Database(self.settings.database_url or self._create_file(layout.file_name), layout)

    def _create_file(self, name: str) -> Path:
        """Only the owner may read it, since it may hold members' data or a database's password."""
        path = self.folder / name
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)  # SQLite gives its journal the same mode
        except OSError as error:
            raise InputError(f"A site can't be made in {self.folder}: {error.strerror}.") from error
        return path
