"""Adds the histories of campaigns' terms and of ads' urls, and drops shortlists in the old form."""

from alembic import op
from sqlalchemy import BigInteger

from wantads.core.times import now
from wantads.store.column_types import Text, key_columns, optional_columns, required_columns

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    """Create the new tables."""
    op.execute("DELETE FROM shortlists")  # they are derived data, and are made again
    op.create_table(
        "campaign_history",
        *key_columns(Text, "campaign"),
        *key_columns(BigInteger, "time"),
        *required_columns(Text, "status"),
        *optional_columns(Text, "pricing"),
        *optional_columns(BigInteger, "price", "view_goal", "start", "end"),
    )
    # Earlier pauses are unknown, so a campaign's history begins now. One that is already stopped
    # has been so since its last change at the latest.
    op.execute(
        "INSERT INTO campaign_history "
        f"SELECT id, CASE WHEN status = 'active' THEN {now()} ELSE changed END, status, "
        "COALESCE(pricing, CASE WHEN share > 0 THEN 'flat' END), price, view_goal, "
        'COALESCE(start, added), "end" FROM campaigns'
    )
    op.create_table(
        "former_urls", *key_columns(BigInteger, "digest"), *required_columns(Text, "url")
    )
