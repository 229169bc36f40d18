"""Opens a site's SQLite database, brings its schema up to date, and hands out transactions."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from wantads.foundation.errors import WantadsError
from wantads.store import schema

FILE_NAME = "site.db"
_WAIT_SECONDS = 120  # for another process's write
_ONE_CONNECTION: dict[str, Any] = {"poolclass": sa.QueuePool, "pool_size": 1, "max_overflow": 0}


class Database:
    def __init__(self, path: Path | None) -> None:
        """Without a path, an empty database in memory."""
        self.path = path
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path) if path else None),
            # Python's driver would begin too late for a schema change or a consistent read.
            connect_args={
                "timeout": _WAIT_SECONDS,
                "isolation_level": None,
                "check_same_thread": False,
            },
            # A database in memory is its one connection, which threads take in turn.
            **({"poolclass": sa.NullPool} if path else _ONE_CONNECTION),
        )
        sa.event.listen(self._engine, "connect", _configure)
        with self.reading() as connection:
            current = _revision(connection) == schema.REVISION
        if not current:
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """One consistent snapshot, which waits for no writer."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self, commit: bool = True) -> Iterator[sa.Connection]:
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection
            if commit:
                connection.commit()

    def copy_to(self, path: Path) -> None:
        """A consistent copy, made while others go on reading and writing."""
        with self.reading() as connection, closing(sqlite3.connect(path)) as copy:
            source: Any = connection.connection.driver_connection
            source.backup(copy)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except (sa.exc.DatabaseError, sqlite3.DatabaseError) as error:
            cause = str(getattr(error, "orig", error))
            remedy = (
                "Another command is writing to it; try again."
                if "locked" in cause
                else "Nothing was changed."
            )
            raise WantadsError(f"{self.path} can't be used: {cause}. {remedy}") from error

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", "wantads.store:migrations")
        with self.writing() as connection:
            if (found := _revision(connection)) > schema.REVISION:
                raise WantadsError(
                    f"{self.path} was written by a newer release (schema {found}; this one "
                    f"knows {schema.REVISION}). Upgrade wantads."
                )
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def now() -> int:
    return time.time_ns() // 1000


def latest_stamp(connection: sa.Connection, *subjects: str) -> int:
    latest = sa.select(sa.func.max(schema.changes.c.stamp))
    if subjects:
        latest = latest.where(schema.changes.c.subject.in_(subjects))
    return connection.scalar(latest) or 0


def next_stamp(connection: sa.Connection) -> int:
    return max(now(), latest_stamp(connection) + 1)


def record_change(connection: sa.Connection, stamp: int, subject: str) -> None:
    connection.execute(schema.changes.insert().values(stamp=stamp, subject=subject))


def _configure(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "cache_size = -64000"):
        connection.execute(f"PRAGMA {pragma}")


def _revision(connection: sa.Connection) -> str:
    if not sa.inspect(connection).has_table("alembic_version"):
        return ""
    return connection.scalar(sa.text("SELECT version_num FROM alembic_version")) or ""
