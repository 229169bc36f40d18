"""Raw events and their sums."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary

from wantads.store.column_types import RowNumber, Text, columns, key, required

revision = "0001"
down_revision = None


def _sums(name: str, keys: list[Column[Any]], counters: str, kind: Any = BigInteger) -> None:
    op.create_table(name, *keys, *required(kind, counters), sqlite_with_rowid=False)


def upgrade() -> None:
    op.create_table(
        "events",
        *key(RowNumber, "number"),
        *required(LargeBinary, "link"),
        *required(Text, "kind invalid"),
        *required(BigInteger, "time"),
        *required(Text, "day campaign ad post author viewer"),
        *required(BigInteger, "visitor"),
        *required(Text, "method experiment"),
        *required(BigInteger, "model"),
        *required(Integer, "position page_fit viewer_fit"),
        *required(Boolean, "authors_lead picked"),
        *required(BigInteger, "charge"),
        *columns(Text, "voided"),
    )
    op.create_index("events_once", "events", ["link", "kind", "invalid"], unique=True)
    counters = "decisions views clicks invalid spend"
    _sums("totals", key(Text, "day campaign ad post author"), counters)
    _sums("campaign_days", key(Text, "day campaign"), counters)
    _sums("balances", key(Text, "campaign"), counters)
    _sums("tallies", key(Text, "day name"), "count")
    _sums("visitors", key(BigInteger, "visitor") + key(Text, "campaign day"), "views clicks spend")
    _sums("page_visits", key(Text, "day user visited"), "count")
    _sums("unknown_urls", key(Text, "address"), "count")
    _sums("subjects", key(Text, "experiment method") + key(BigInteger, "visitor"), "views clicks")
    moments = "visitors views clicks views_squared clicks_squared products"
    _sums("arms", key(Text, "experiment method"), moments, Double)
