"""The ledger's tables as they are now: raw events, and the sums that are kept beside them.

A day is its name in the site's time zone. An empty string in a key stands for "none".
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
)

from wantads.store.column_types import RowNumber, Text, columns, key, required

REVISION = "0001"
COUNTERS = "decisions views clicks invalid spend"

metadata = MetaData()

events = Table(
    "events",
    metadata,
    *key(RowNumber, "number"),  # rises with every event, and is never less than its time
    *required(LargeBinary, "link"),
    *required(Text, "kind invalid"),
    *required(BigInteger, "time"),
    *required(Text, "day campaign ad post author viewer"),
    *required(BigInteger, "visitor"),  # a keyed hash
    *required(Text, "method experiment"),
    *required(BigInteger, "model"),
    *required(Integer, "position page_fit viewer_fit"),
    *required(Boolean, "authors_lead picked"),
    *required(BigInteger, "charge"),
    *columns(Text, "voided"),
    Index("events_once", "link", "kind", "invalid", unique=True),
)


def _sums(name: str, *parts: list[Column[Any]]) -> Table:
    fields = [column for part in parts for column in part]
    return Table(name, metadata, *fields, sqlite_with_rowid=False)


totals = _sums("totals", key(Text, "day campaign ad post author"), required(BigInteger, COUNTERS))
campaign_days = _sums("campaign_days", key(Text, "day campaign"), required(BigInteger, COUNTERS))
balances = _sums("balances", key(Text, "campaign"), required(BigInteger, COUNTERS))
# Requests, slots and filled slots, and invalid events by reason.
tallies = _sums("tallies", key(Text, "day name"), required(BigInteger, "count"))
visitors = _sums(
    "visitors",
    key(BigInteger, "visitor"),
    key(Text, "campaign day"),
    required(BigInteger, "views clicks spend"),
)
page_visits = _sums("page_visits", key(Text, "day user visited"), required(BigInteger, "count"))
unknown_urls = _sums("unknown_urls", key(Text, "address"), required(BigInteger, "count"))
# An experiment's visitors, and the moments over them from which its intervals follow.
subjects = _sums(
    "subjects",
    key(Text, "experiment method"),
    key(BigInteger, "visitor"),
    required(BigInteger, "views clicks"),
)
arms = _sums(
    "arms",
    key(Text, "experiment method"),
    required(Double, "visitors views clicks views_squared clicks_squared products"),
)
