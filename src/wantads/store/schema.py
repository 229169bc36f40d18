"""The tables as they are now. `migrations/` builds them, and a test holds the two equal.

Times are microseconds since 1970 in UTC, and money is in millionths of the currency's unit.
There are no foreign keys, because tables may arrive in any order.
"""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, MetaData, Table, Text

REVISION = "0001"

metadata = MetaData()

# One row for each write. A stamp is never reused, even after a backup is restored, so it can
# stand for the state of a table in a cache's key.
changes = Table(
    "changes",
    metadata,
    Column("stamp", BigInteger, primary_key=True, autoincrement=False),
    Column("subject", Text, nullable=False),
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
    Column("text", Text, nullable=False),  # last, so that SQLite reaches the rest without it
    Index("posts_by_author", "author"),
    Index("posts_by_url", "url"),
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
