"""The six tables, the posts' readings and the log of changes."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double

from wantads.store.column_types import Text, columns

revision = "0001"
down_revision = None


def _entity(name: str, *own: Column[Any], last: tuple[Column[Any], ...] = ()) -> None:
    stamps = columns(BigInteger, "added changed", nullable=False)
    op.create_table(name, Column("id", Text, primary_key=True), *own, *stamps, *last)


def upgrade() -> None:
    op.create_table(
        "changes",
        Column("stamp", BigInteger, primary_key=True, autoincrement=False),
        Column("subject", Text, nullable=False),
    )
    _entity(
        "ads",
        Column("title", Text, nullable=False),
        *columns(Text, "description url image keywords negative_keywords category campaign"),
        Column("sensitive_ok", Boolean),
        Column("status", Text, nullable=False),
    )
    _entity(
        "posts",
        *columns(Text, "author url"),
        Column("time", BigInteger),
        Column("tags", Text),
        Column("status", Text, nullable=False),
        last=(
            Column("digest", Text, nullable=False),
            Column("title", Text),
            Column("text", Text, nullable=False),
        ),
    )
    _entity(
        "members",
        Column("interests", Text),
        Column("joined", BigInteger),
        *columns(Boolean, "personalize minor"),
        Column("attributes", Text),
    )
    _entity(
        "campaigns",
        *columns(Text, "advertiser paid_by pricing"),
        *columns(BigInteger, "price budget daily_budget"),
        Column("share", Double),
        *columns(BigInteger, "view_goal start end frequency_cap"),
        Column("status", Text, nullable=False),
    )
    op.create_table(
        "readings",
        Column("post", Text, primary_key=True),
        *columns(Text, "digest reader language", nullable=False),
        *columns(Boolean, "read sensitive", nullable=False),
        *columns(Text, "interests reading", nullable=False),
    )
    for name, key, counted in (("clicks", "user ad", ""), ("visits", "user visited", "count")):
        op.create_table(
            name,
            *columns(Text, key, primary_key=True),
            Column("time", BigInteger, primary_key=True),
            *columns(BigInteger, counted, nullable=False),
            sqlite_with_rowid=False,
        )
    op.create_index("ads_by_change", "ads", ["changed"])
    op.create_index("posts_by_author", "posts", ["author"])
    op.create_index("posts_by_url", "posts", ["url"])
