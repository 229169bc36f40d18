"""What serving needs: briefs, addresses, targeting, rules, images, keys and experiments."""

import secrets

import sqlalchemy as sa
from alembic import op
from sqlalchemy import BigInteger, Boolean, Integer, LargeBinary

from wantads.store.column_types import Text, columns, key, required
from wantads.text.urls import canonical_url

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for column in columns(Text, "authors tags"):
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
        *key(Text, "post"),
        *required(Text, "digest version"),
        *required(BigInteger, "changed"),
        *required(sa.Double, "sensitivity"),
        *columns(LargeBinary, "query"),
    )
    op.create_index("briefs_by_change", "briefs", ["changed"])
    op.create_index("briefs_by_sensitivity", "briefs", ["sensitivity"])
    op.create_table(
        "shortlists",
        *key(Text, "post"),
        *required(BigInteger, "stamp"),
        *required(LargeBinary, "shortlist"),
    )
    op.create_table(
        "overrides",
        *key(Text, "post"),
        *required(Boolean, "sensitive"),
    )
    op.create_table("picks", *key(Text, "author ad"), *required(BigInteger, "time"))
    op.create_table("blocks", *key(Text, "scope place kind value"))
    op.create_table(
        "images",
        *key(Text, "ad"),
        *required(Text, "name"),
        *required(LargeBinary, "content"),
    )
    op.create_index("images_by_name", "images", ["name"])
    op.create_table(
        "keys",
        *key(Text, "id"),
        *required(Text, "name digest"),
        *required(BigInteger, "created"),
        *columns(BigInteger, "revoked"),
    )
    op.create_table("erased", *key(BigInteger, "member"))
    facts = op.create_table("facts", *key(Text, "name"), *required(Text, "value"))
    names = ("link secret", "hash secret", "token secret")
    op.bulk_insert(facts, [{"name": name, "value": secrets.token_hex(32)} for name in names])
    op.create_table(
        "experiments",
        *key(Text, "name"),
        *required(Text, "methods"),
        *required(BigInteger, "started"),
        *columns(BigInteger, "stopped"),
    )
    op.create_table(
        "pooled",
        *key(Text, "study post method"),
        *key(Integer, "place"),
        *required(Text, "ad title description"),
    )
    op.create_table("judges", *key(Text, "study judge"), *required(Text, "digest"))
    op.create_table("marks", *key(Text, "study judge post ad"), *required(Boolean, "welcome"))
