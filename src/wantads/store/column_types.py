"""Column types, and shorthands for several columns of one type, for schemas and migrations."""

from typing import Any

import sqlalchemy as sa

# Ids sort by their bytes in both databases, so that both give the same model.
Text = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
# SQLite makes a key the table's own row number only if its type is called INTEGER.
RowNumber = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def optional_columns(kind: Any, *names: str) -> list[sa.Column[Any]]:
    """Return columns of the type `kind` with these `names`, which may be null."""
    return [sa.Column(name, kind) for name in names]


def required_columns(kind: Any, *names: str) -> list[sa.Column[Any]]:
    """Return columns of the type `kind` with these `names`, which may not be null."""
    return [sa.Column(name, kind, nullable=False) for name in names]


def key_columns(kind: Any, *names: str) -> list[sa.Column[Any]]:
    """Return columns of the type `kind` with these `names`, which are in the primary key."""
    return [sa.Column(name, kind, primary_key=True, autoincrement=False) for name in names]
