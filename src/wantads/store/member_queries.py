"""Reads what a site knows of its members: their rows, their clicks and what they posted."""

import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import sqlalchemy as sa

from wantads.store.post_readings import ACTIVE, OF_THIS_TEXT, SENSITIVE, WHEN
from wantads.store.site_schema import MEMBER_COLUMNS, TABLES, clicks, members, posts, readings
from wantads.store.table_queries import id_in_other_case

MemberRow = Mapping[Any, Any]  # by the columns of the table `members`
# For each table, the column that says whose row it is.
OWNER_COLUMNS = {name: columns[0] for name, columns in MEMBER_COLUMNS.items()}


class PostWants(NamedTuple):
    """The things that a post wants, and its author's `personalize` and `minor` as `consent`."""

    id: str
    author: str
    wants: list[str]
    language: str
    consent: MemberRow


def listed_members(connection: sa.Connection, ids: Collection[str] | None) -> dict[str, MemberRow]:
    """Return the rows of the members with these `ids`, or of all for None, by id."""
    query = members.select() if ids is None else members.select().where(members.c.id.in_(ids))
    return {row["id"]: row for row in connection.execute(query).mappings()}


def members_in(connection: sa.Connection, table: str) -> set[str]:
    """Return the ids of the members who have a row in `table`, such as the authors of "posts"."""
    column = TABLES[table].c[OWNER_COLUMNS[table]]
    return set(connection.scalars(sa.select(column).distinct().where(column.is_not(None))))


def has_member(connection: sa.Connection, member: str) -> bool:
    """Return whether any of the site's tables names `member`."""
    columns = (TABLES[table].c[name] for table, names in MEMBER_COLUMNS.items() for name in names)
    return any(connection.scalar(sa.select(sa.exists().where(each == member))) for each in columns)


def member_in_other_case(connection: sa.Connection, member: str) -> str | None:
    """Return the id that was probably meant, if the site has `member` only in another case."""
    columns = (TABLES[table].c[column] for table, column in OWNER_COLUMNS.items())
    return id_in_other_case(connection, member, *columns)


def clicked_ads(connection: sa.Connection, users: Collection[str]) -> dict[str, list[str]]:
    """Return for each of `users` the ad of each of their imported clicks."""
    ads: dict[str, list[str]] = {user: [] for user in users}
    query = sa.select(clicks.c.user, clicks.c.ad).where(clicks.c.user.in_(users))
    for user, ad in connection.execute(query):
        ads[user].append(ad)
    return ads


def latest_wants(connection: sa.Connection, limit: int) -> Iterator[PostWants]:
    """Yield the wants of the `limit` newest posts that have an author and aren't sensitive."""
    query = sa.select(
        *posts.c["id", "author"],
        *readings.c["interests", "language"],
        *members.c["personalize", "minor"],
    ).select_from(posts.join(readings, OF_THIS_TEXT))
    query = query.outerjoin(members, members.c.id == posts.c.author)
    query = query.where(ACTIVE, ~SENSITIVE, posts.c.author.is_not(None))
    for row in connection.execute(query.order_by(WHEN.desc()).limit(limit)).mappings():
        wants = [text for text, role in json.loads(row["interests"]) if role == "want"]
        yield PostWants(row["id"], row["author"], wants, row["language"], consent=row)
