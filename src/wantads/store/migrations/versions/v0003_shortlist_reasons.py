"""Shortlists now also say why an ad was left off. They are derived data, and are made again."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    """Delete the shortlists in the old form."""
    op.execute("DELETE FROM shortlists")
