"""Records which events were billed, and keeps fees for time apart. No spend changes."""

from alembic import op
from sqlalchemy import BigInteger, Column

from wantads.store.column_types import Text, key_columns, required_columns

revision = "0002"
down_revision = "0001"

_SUMS_TABLES = {
    "totals": ("day", "campaign", "ad", "post", "author"),
    "campaign_days": ("day", "campaign"),
    "balances": ("campaign",),
}
_COUNTED_EVENTS = {
    "billed_views": "kind = 'view' AND billing = 'billed'",
    "unbilled_views": "kind = 'view' AND billing = 'budget'",
    "billed_clicks": "kind = 'click' AND billing = 'billed'",
    "unbilled_clicks": "kind = 'click' AND billing = 'budget'",
}


def upgrade() -> None:
    """Add the columns, and fill them from the events that are still kept."""
    op.add_column("events", Column("billing", Text, nullable=False, server_default=""))
    # A valid event of a kind that its campaign pays for could only go unbilled for want of budget.
    op.execute(
        "UPDATE events SET billing = CASE WHEN charge > 0 THEN 'billed' ELSE 'budget' END "
        "WHERE invalid = '' AND (campaign, kind) IN "
        "(SELECT DISTINCT campaign, kind FROM events WHERE charge > 0)"
    )
    counts = ", ".join(
        f"COUNT(*) FILTER (WHERE {condition}) AS {name}"
        for name, condition in _COUNTED_EVENTS.items()
    )
    assignments = ", ".join(f"{name} = counted.{name}" for name in _COUNTED_EVENTS)
    for table, keys in _SUMS_TABLES.items():
        for name in (*_COUNTED_EVENTS, "fees"):
            op.add_column(table, Column(name, BigInteger, nullable=False, server_default="0"))
        key = ", ".join(keys)
        same_key = " AND ".join(f"{table}.{name} = counted.{name}" for name in keys)
        op.execute(
            f"UPDATE {table} SET {assignments} FROM (SELECT {key}, {counts} FROM events "
            f"WHERE billing != '' AND voided IS NULL GROUP BY {key}) AS counted WHERE {same_key}"
        )
    op.execute("DELETE FROM unknown_urls")  # 0.2.0 kept e-mail addresses and tokens in them
    op.create_table(
        "settlements",
        *key_columns(Text, "campaign"),
        *required_columns(BigInteger, "until", "earned"),
        sqlite_with_rowid=False,
    )
