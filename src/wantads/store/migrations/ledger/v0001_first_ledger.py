"""Raw events and their sums."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary

from wantads.store.column_types import (
    RowNumber,
    Text,
    key_columns,
    optional_columns,
    required_columns,
)

revision = "0001"
down_revision = None


def upgrade() -> None:
    """Create the ledger's tables."""
    op.create_table(
        "events",
        *key_columns(RowNumber, "number"),
        *required_columns(LargeBinary, "link"),
        *required_columns(Text, "kind", "invalid"),
        *required_columns(BigInteger, "time"),
        *required_columns(Text, "day", "campaign", "ad", "post", "author", "viewer"),
        *required_columns(BigInteger, "visitor"),
        *required_columns(Text, "method", "experiment"),
        *required_columns(BigInteger, "model"),
        *required_columns(Integer, "position", "page_fit", "viewer_fit"),
        *required_columns(Boolean, "authors_lead", "picked"),
        *required_columns(BigInteger, "charge"),
        *optional_columns(Text, "voided"),
    )
    op.create_index("events_once", "events", ["link", "kind", "invalid"], unique=True)
    counters = "decisions", "views", "clicks", "invalid", "spend"
    moments = "visitors", "views", "clicks", "views_squared", "clicks_squared", "products"
    for name, keys, sums in (
        ("totals", ("day", "campaign", "ad", "post", "author"), counters),
        ("campaign_days", ("day", "campaign"), counters),
        ("balances", ("campaign",), counters),
        ("tallies", ("day", "name"), ("count",)),
        ("visitors", ("visitor", "campaign", "day"), ("views", "clicks", "spend")),
        ("page_visits", ("day", "user", "visited"), ("count",)),
        ("unknown_urls", ("address",), ("count",)),
        ("subjects", ("experiment", "method", "visitor"), ("views", "clicks")),
        ("arms", ("experiment", "method"), moments),
    ):
        op.create_table(
            name,
            *(
                Column(key, BigInteger if key == "visitor" else Text, primary_key=True)
                for key in keys
            ),
            *required_columns(Double if name == "arms" else BigInteger, *sums),
            sqlite_with_rowid=False,
        )
