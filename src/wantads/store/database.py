"""Opens a database, brings its schema up to date, and hands out transactions.

SQLite and PostgreSQL behave alike here: a reader has a snapshot, and there is one writer at a time.
"""

import os
import sqlite3
import sys
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from wantads.core.errors import InputError, StoreError, WantadsError
from wantads.core.times import now
from wantads.store import ledger_schema, site_schema


class DatabaseLayout(NamedTuple):
    """Each part has a writer of its own, so that a long import can't hold up billing."""

    file_name: str
    metadata: sa.MetaData
    revision: str
    version_table: str
    migrations: str
    wait_seconds: int  # for another process's write


SITE = DatabaseLayout(
    "site.db", site_schema.metadata, site_schema.REVISION, "alembic_version", "versions", 120
)
LEDGER = DatabaseLayout(
    "ledger.db", ledger_schema.metadata, ledger_schema.REVISION, "ledger_version", "ledger", 20
)
_ONE_CONNECTION: dict[str, Any] = {"poolclass": sa.QueuePool, "pool_size": 1, "max_overflow": 0}
_MANY_CONNECTIONS = _ONE_CONNECTION | {"pool_size": 4, "max_overflow": -1}
MOVED = ".db.moved"  # the ending of a file whose data is now in PostgreSQL


Connection = sa.Connection  # for annotations outside the store, which may not import SQLAlchemy


class Database:
    def __init__(self, place: Path | str | None, part: DatabaseLayout = SITE) -> None:
        """A SQLite file, a PostgreSQL URL, or for None an empty database in memory."""
        self.part, self.embedded = part, not isinstance(place, str)
        self._file = place if isinstance(place, Path) else None
        # A database in memory is its one connection, which threads take in turn.
        pool = {"poolclass": sa.NullPool} if place else _ONE_CONNECTION
        self._engine = (
            _postgresql(place, part) if isinstance(place, str) else _sqlite(place, part, pool)
        )
        weakref.finalize(self, self._engine.dispose)
        self.name = (
            str(place) if self.embedded else str(self._engine.url.set("postgresql", query={}))
        )
        with self.reading() as connection:
            current = self._revision(connection) == part.revision
        if not current:
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """One consistent snapshot, which waits for no writer."""
        begin = "BEGIN" if self.embedded else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._transaction(begin) as connection:
            yield connection

    @contextmanager
    def writing(self, commit: bool = True) -> Iterator[sa.Connection]:
        lock = f"SELECT pg_advisory_xact_lock(hashtext('wantads {self.part.file_name}'))"
        with (
            self._turn(),
            self._transaction("BEGIN IMMEDIATE" if self.embedded else lock) as connection,
        ):
            if self._file and os.path.exists(self._file.with_suffix(MOVED)):
                raise StoreError("The site has just moved to PostgreSQL. Run this again.")
            yield connection
            if commit:
                connection.commit()

    def keep_open(self) -> None:
        """For serving. Otherwise a SQLite file is closed, and so whole, between transactions."""
        if self._file and isinstance(self._engine.pool, sa.NullPool):
            self._engine = _sqlite(self._file, self.part, _MANY_CONNECTIONS)
            weakref.finalize(self, self._engine.dispose)

    def copy_file(self, path: Path) -> None:
        """A consistent copy of a SQLite database, made while others go on using it."""
        with self.reading() as connection, closing(sqlite3.connect(path)) as copy:
            source: Any = connection.connection.driver_connection
            source.backup(copy)

    def drop_history(self) -> bool:
        """Empty SQLite's journal, in which deleted rows would linger, unless a reader needs it."""
        if not self._file:
            return True
        # It holds up the writers while it waits, so it waits only briefly.
        with suppress(sqlite3.Error), closing(_connect(self._file, 0.5)) as connection:
            return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        return False

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """SQLite's waiting writers sleep and retry, so one busy worker would starve the others."""
        if self.part is not LEDGER or not self._file or sys.platform == "win32":
            yield
            return
        import fcntl

        folder = os.open(self._file.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.DatabaseError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
            busy = "lock" in cause
            remedy = "Another command is writing to it; try again." if busy else "Nothing changed."
            raise StoreError(f"{self.name} can't be used: {cause}. {remedy}") from error

    def _revision(self, connection: sa.Connection) -> str:
        if not sa.inspect(connection).has_table(self.part.version_table):
            return ""
        return connection.scalar(sa.text(f"SELECT * FROM {self.part.version_table}")) or ""

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", "wantads.store:migrations")
        config.set_main_option("path_separator", "newline")
        folder = Path(__file__).with_name("migrations") / self.part.migrations
        config.set_main_option("version_locations", str(folder).replace("%", "%%"))
        with self.writing() as connection:
            if (found := self._revision(connection)) > self.part.revision:
                raise WantadsError(
                    f"{self.name} was written by a newer release (schema {found}; this one "
                    f"knows {self.part.revision}). Upgrade wantads."
                )
            config.attributes.update(connection=connection, version_table=self.part.version_table)
            command.upgrade(config, "head")


def _sqlite(path: Path | None, part: DatabaseLayout, pool: dict[str, Any]) -> sa.Engine:
    return sa.create_engine("sqlite://", creator=partial(_connect, path, part.wait_seconds), **pool)


def _connect(path: Path | None, wait: float) -> sqlite3.Connection:
    """The file must exist. Python's own transactions would begin too late for a consistent read."""
    place = f"{path.absolute().as_uri()}?mode=rw" if path else ":memory:"
    connection = sqlite3.connect(
        place, timeout=wait, isolation_level=None, check_same_thread=False, uri=True
    )
    for pragma in (
        "journal_mode = WAL",
        "synchronous = FULL",
        "cache_size = -64000",
        "secure_delete = ON",
        "journal_size_limit = 64000000",
    ):
        connection.execute(f"PRAGMA {pragma}")
    return connection


def _postgresql(url: str, part: DatabaseLayout) -> sa.Engine:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        parsed = None
    if parsed is None or parsed.get_backend_name() not in ("postgres", "postgresql"):
        raise InputError("The database URL must look like postgresql://user@host/database.")
    waits = f"-c lock_timeout={part.wait_seconds}s -c synchronous_commit=on"
    try:
        return sa.create_engine(
            parsed.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 5, "client_encoding": "utf8", "options": waits},
            pool_pre_ping=True,
            pool_size=3,
        )
    except ImportError:
        raise WantadsError(
            "PostgreSQL needs its driver. In the wantads folder: pip install '.[postgresql]'"
        ) from None


def latest_stamp(connection: sa.Connection, *subjects: str) -> int:
    latest = sa.select(sa.func.max(site_schema.changes.c.stamp))
    if not subjects:
        return connection.scalar(latest) or 0
    return max(
        connection.scalar(latest.where(site_schema.changes.c.subject == each)) or 0
        for each in subjects
    )


def next_stamp(connection: sa.Connection) -> int:
    return max(now(), latest_stamp(connection) + 1)


def record_change(connection: sa.Connection, subject: str, stamp: int | None = None) -> int:
    """Tells every worker. Returns the change's stamp."""
    stamp = stamp or next_stamp(connection)
    connection.execute(site_schema.changes.insert().values(stamp=stamp, subject=subject))
    return stamp
