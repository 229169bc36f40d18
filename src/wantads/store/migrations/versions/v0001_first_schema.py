"""The six tables, the posts' readings and the log of changes."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double

from wantads.store.column_types import Text, key_columns, optional_columns, required_columns

revision = "0001"
down_revision = None


def _create_table_with_id(
    name: str, *columns: Column[Any], last: tuple[Column[Any], ...] = ()
) -> None:
    stamps = required_columns(BigInteger, "added", "changed")
    op.create_table(name, Column("id", Text, primary_key=True), *columns, *stamps, *last)


def upgrade() -> None:
    """Create the first release's tables."""
    op.create_table(
        "changes",
        Column("stamp", BigInteger, primary_key=True, autoincrement=False),
        Column("subject", Text, nullable=False),
    )
    _create_table_with_id(
        "ads",
        Column("title", Text, nullable=False),
        *optional_columns(
            Text,
            "description",
            "url",
            "image",
            "keywords",
            "negative_keywords",
            "category",
            "campaign",
        ),
        Column("sensitive_ok", Boolean),
        Column("status", Text, nullable=False),
    )
    _create_table_with_id(
        "posts",
        *optional_columns(Text, "author", "url"),
        Column("time", BigInteger),
        Column("tags", Text),
        Column("status", Text, nullable=False),
        last=(
            Column("digest", Text, nullable=False),
            Column("title", Text),
            Column("text", Text, nullable=False),
        ),
    )
    _create_table_with_id(
        "members",
        Column("interests", Text),
        Column("joined", BigInteger),
        *optional_columns(Boolean, "personalize", "minor"),
        Column("attributes", Text),
    )
    _create_table_with_id(
        "campaigns",
        *optional_columns(Text, "advertiser", "paid_by", "pricing"),
        *optional_columns(BigInteger, "price", "budget", "daily_budget"),
        Column("share", Double),
        *optional_columns(BigInteger, "view_goal", "start", "end", "frequency_cap"),
        Column("status", Text, nullable=False),
    )
    op.create_table(
        "readings",
        Column("post", Text, primary_key=True),
        *required_columns(Text, "digest", "reader", "language"),
        *required_columns(Boolean, "read", "sensitive"),
        *required_columns(Text, "interests", "reading"),
    )
    for name, target, counters in (("clicks", "ad", []), ("visits", "visited", ["count"])):
        op.create_table(
            name,
            *key_columns(Text, "user", target),
            Column("time", BigInteger, primary_key=True),
            *required_columns(BigInteger, *counters),
            sqlite_with_rowid=False,
        )
    op.create_index("ads_by_change", "ads", ["changed"])
    op.create_index("posts_by_author", "posts", ["author"])
    op.create_index("posts_by_url", "posts", ["url"])
