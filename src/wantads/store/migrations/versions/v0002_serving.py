"""What serving needs: page features, targeting, rules, images, keys and experiments."""

import secrets

import sqlalchemy as sa
from alembic import op
from sqlalchemy import BigInteger, Boolean, Integer, LargeBinary

from wantads.store.column_types import Text, key_columns, optional_columns, required_columns
from wantads.text.urls import canonical_url

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Add the columns, indexes and tables for serving, and draw the site's secrets."""
    for column in optional_columns(Text, "authors", "tags"):
        op.add_column("campaigns", column)
    op.add_column("posts", sa.Column("address", Text))
    connection = op.get_bind()
    urls = connection.execute(sa.text("SELECT id, url FROM posts WHERE url IS NOT NULL")).all()
    if urls:
        update = sa.text("UPDATE posts SET address = :address WHERE id = :id")
        connection.execute(
            update, [{"id": key, "address": canonical_url(url)} for key, url in urls]
        )
    op.drop_index("posts_by_url")
    op.create_index("posts_by_address", "posts", ["address"])
    for table in ("posts", "members"):
        op.create_index(f"{table}_by_change", table, ["changed"])
    for name in ("campaign", "status"):
        op.create_index(f"ads_by_{name}", "ads", [name, "changed"])
    op.create_index("changes_by_subject", "changes", ["subject", "stamp"])
    op.create_table(
        "briefs",
        *key_columns(Text, "post"),
        *required_columns(Text, "digest", "version"),
        *required_columns(BigInteger, "changed"),
        *required_columns(sa.Double, "sensitivity"),
        *optional_columns(LargeBinary, "query"),
    )
    op.create_index("briefs_by_change", "briefs", ["changed"])
    op.create_index("briefs_by_sensitivity", "briefs", ["sensitivity"])
    op.create_table(
        "shortlists",
        *key_columns(Text, "post"),
        *required_columns(BigInteger, "stamp"),
        *required_columns(LargeBinary, "shortlist"),
    )
    op.create_table(
        "overrides", *key_columns(Text, "post"), *required_columns(Boolean, "sensitive")
    )
    op.create_table(
        "picks", *key_columns(Text, "author", "ad"), *required_columns(BigInteger, "time")
    )
    op.create_table("blocks", *key_columns(Text, "scope", "place", "kind", "value"))
    op.create_table(
        "images",
        *key_columns(Text, "ad"),
        *required_columns(Text, "name"),
        *required_columns(LargeBinary, "content"),
    )
    op.create_index("images_by_name", "images", ["name"])
    op.create_table(
        "keys",
        *key_columns(Text, "id"),
        *required_columns(Text, "name", "digest"),
        *required_columns(BigInteger, "created"),
        *optional_columns(BigInteger, "revoked"),
    )
    op.create_table("erased", *key_columns(BigInteger, "member"))
    facts = op.create_table("facts", *key_columns(Text, "name"), *required_columns(Text, "value"))
    names = ("link secret", "hash secret", "token secret")
    op.bulk_insert(facts, [{"name": name, "value": secrets.token_hex(32)} for name in names])
    op.create_table(
        "experiments",
        *key_columns(Text, "name"),
        *required_columns(Text, "methods"),
        *required_columns(BigInteger, "started"),
        *optional_columns(BigInteger, "stopped"),
    )
    op.create_table(
        "pooled",
        *key_columns(Text, "study", "post", "method"),
        *key_columns(Integer, "place"),
        *required_columns(Text, "ad", "title", "description"),
    )
    op.create_table(
        "judges", *key_columns(Text, "study", "judge"), *required_columns(Text, "digest")
    )
    op.create_table(
        "marks",
        *key_columns(Text, "study", "judge", "post", "ad"),
        *required_columns(Boolean, "welcome"),
    )
