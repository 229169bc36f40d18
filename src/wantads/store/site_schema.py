"""The tables as they are now. `migrations/` builds them, and a test holds the two equal.

Times are microseconds since 1970 in UTC, and money is in millionths of the currency's unit.
There are no foreign keys, because tables may arrive in any order.
"""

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

from wantads.store.column_types import Text, columns, key, required

REVISION = "0002"

metadata = MetaData()

# One row for each write. A stamp is never reused, even after a backup is restored, so it can
# stand for the state of a table in a cache's key.
changes = Table(
    "changes",
    metadata,
    Column("stamp", BigInteger, primary_key=True, autoincrement=False),
    Column("subject", Text, nullable=False),
    Index("changes_by_subject", "subject", "stamp"),
)
ads = Table(
    "ads",
    metadata,
    Column("id", Text, primary_key=True),
    Column("title", Text, nullable=False),
    *(Column(name, Text) for name in ("description", "url", "image", "keywords")),
    *(Column(name, Text) for name in ("negative_keywords", "category", "campaign")),
    Column("sensitive_ok", Boolean),
    Column("status", Text, nullable=False),
    Column("added", BigInteger, nullable=False),
    Column("changed", BigInteger, nullable=False),
    Index("ads_by_change", "changed"),
    Index("ads_by_campaign", "campaign", "changed"),
    Index("ads_by_status", "status", "changed"),
)
posts = Table(
    "posts",
    metadata,
    Column("id", Text, primary_key=True),
    *(Column(name, Text) for name in ("author", "url")),
    Column("time", BigInteger),
    Column("tags", Text),
    Column("status", Text, nullable=False),
    Column("added", BigInteger, nullable=False),
    Column("changed", BigInteger, nullable=False),
    Column("digest", Text, nullable=False),  # of the title and the text
    Column("title", Text),
    Column("text", Text, nullable=False),  # late, so that SQLite reaches the rest without it
    Column("address", Text),  # the url in its one spelling
    Index("posts_by_author", "author"),
    Index("posts_by_address", "address"),
    Index("posts_by_change", "changed"),
)
readings = Table(
    "readings",
    metadata,
    Column("post", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("reader", Text, nullable=False),
    Column("language", Text, nullable=False),
    Column("read", Boolean, nullable=False),
    Column("sensitive", Boolean, nullable=False),
    Column("interests", Text, nullable=False),  # JSON: the targets that may feed a profile
    Column("reading", Text, nullable=False),  # JSON
)
members = Table(
    "members",
    metadata,
    Column("id", Text, primary_key=True),
    Column("interests", Text),
    Column("joined", BigInteger),
    Column("personalize", Boolean),
    Column("minor", Boolean),
    Column("attributes", Text),  # JSON
    Column("added", BigInteger, nullable=False),
    Column("changed", BigInteger, nullable=False),
    Index("members_by_change", "changed"),
)
campaigns = Table(
    "campaigns",
    metadata,
    Column("id", Text, primary_key=True),
    *(Column(name, Text) for name in ("advertiser", "paid_by", "pricing")),
    *(Column(name, BigInteger) for name in ("price", "budget", "daily_budget")),
    Column("share", Double),
    *(Column(name, BigInteger) for name in ("view_goal", "start", "end", "frequency_cap")),
    Column("status", Text, nullable=False),
    Column("added", BigInteger, nullable=False),
    Column("changed", BigInteger, nullable=False),
    *columns(Text, "authors tags"),
)
clicks = Table(
    "clicks",
    metadata,
    Column("user", Text, primary_key=True),
    Column("ad", Text, primary_key=True),
    Column("time", BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)
visits = Table(
    "visits",
    metadata,
    Column("user", Text, primary_key=True),
    Column("visited", Text, primary_key=True),
    Column("time", BigInteger, primary_key=True),
    Column("count", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)
EVENTS = ("clicks", "visits")
MEMBER_COLUMNS = {
    "members": ("id",),
    "posts": ("author",),
    "clicks": ("user",),
    "visits": ("user", "visited"),
    "picks": ("author",),
}

# A read post as vectors, and the ads that suit it as of a stamp. Both can be made again.
briefs = Table(
    "briefs",
    metadata,
    *key(Text, "post"),
    *required(Text, "digest version"),
    *required(BigInteger, "changed"),
    *required(Double, "sensitivity"),
    *columns(LargeBinary, "query"),
    Index("briefs_by_change", "changed"),
    Index("briefs_by_sensitivity", "sensitivity"),
)
shortlists = Table(
    "shortlists",
    metadata,
    *key(Text, "post"),
    *required(BigInteger, "stamp"),
    *required(LargeBinary, "shortlist"),
)
overrides = Table("overrides", metadata, *key(Text, "post"), *required(Boolean, "sensitive"))
picks = Table("picks", metadata, *key(Text, "author ad"), *required(BigInteger, "time"))
blocks = Table("blocks", metadata, *key(Text, "scope place kind value"))
images = Table(
    "images",
    metadata,
    *key(Text, "ad"),
    *required(Text, "name"),
    *required(LargeBinary, "content"),
    Index("images_by_name", "name"),
)
keys = Table(
    "keys",
    metadata,
    *key(Text, "id"),
    *required(Text, "name digest"),
    *required(BigInteger, "created"),
    *columns(BigInteger, "revoked"),
)
erased = Table("erased", metadata, *key(BigInteger, "member"))  # keyed hashes
facts = Table("facts", metadata, *key(Text, "name"), *required(Text, "value"))
experiments = Table(
    "experiments",
    metadata,
    *key(Text, "name"),
    *required(Text, "methods"),
    *required(BigInteger, "started"),
    *columns(BigInteger, "stopped"),
)
# Blind judging: each method's ads for a study's posts, the judges, and their marks.
pooled = Table(
    "pooled",
    metadata,
    *key(Text, "study post method"),
    *key(Integer, "place"),
    *required(Text, "ad title description"),
)
judges = Table("judges", metadata, *key(Text, "study judge"), *required(Text, "digest"))
marks = Table("marks", metadata, *key(Text, "study judge post ad"), *required(Boolean, "welcome"))
