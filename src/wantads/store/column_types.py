"""Column types and shorthands that both schemas and their migrations use."""

from typing import Any

import sqlalchemy as sa

# Ids sort by their bytes in both databases, so that both give the same model.
Text = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
# Only under this name does SQLite make the key the table's own row number.
RowNumber = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def columns(kind: Any, names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, **options) for name in names.split()]


def required(kind: Any, names: str) -> list[sa.Column[Any]]:
    return columns(kind, names, nullable=False)


def key(kind: Any, names: str) -> list[sa.Column[Any]]:
    return columns(kind, names, primary_key=True, autoincrement=False)
