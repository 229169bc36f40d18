"""What a site holds, and what to do next."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from wantads.core.settings import SETTINGS_FILE
from wantads.reading.sentence_network import READER_VERSION
from wantads.store import post_readings, site_schema, table_queries
from wantads.store.database import latest_stamp


@dataclass(frozen=True)
class Status:
    rows: dict[str, int]  # by table, without what is retired
    paused_ads: int
    ads_without_url: int
    unread_posts: int
    sensitive_posts: int
    posts_in_other_languages: dict[str, int]  # those that the settings don't allow
    dangling: dict[str, int]
    model: str  # "none", "current", or "behind" the data
    next_steps: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def status_of(
    connection: sa.Connection, languages: frozenset[str], trained_at: int | None
) -> Status:
    rows = {}
    for name in ("ads", "posts", "members", "clicks", "visits", "campaigns"):
        table = site_schema.metadata.tables[name]
        current = [table.c.status != "retired"] if "status" in table.c else []
        rows[name] = table_queries.count_rows(connection, table, *current)
    ads, held_back = site_schema.ads, post_readings.count_held_back(connection, languages)
    status = Status(
        rows=rows,
        paused_ads=table_queries.count_rows(connection, ads, ads.c.status == "paused"),
        ads_without_url=table_queries.count_rows(
            connection, ads, ads.c.status == "active", ads.c.url.is_(None)
        ),
        unread_posts=post_readings.count_due(connection, READER_VERSION),
        sensitive_posts=held_back.pop("en", 0),
        posts_in_other_languages=held_back,
        dangling=table_queries.dangling(connection),
        model=model_state(connection, trained_at),
        next_steps=[],
    )
    status.next_steps.extend(_next_steps(status, table_queries.unknown_campaigns(connection)))
    return status


def model_state(connection: sa.Connection, trained_at: int | None) -> str:
    if trained_at is None:
        return "none"
    changed = latest_stamp(connection, "ads", "posts", "members", "clicks", "visits")
    return "behind" if changed > trained_at else "current"


def _next_steps(status: Status, orphans: list[table_queries.Unknown]) -> Iterator[str]:
    for table in ("ads", "posts"):
        if not status.rows[table]:
            yield f"Add {table}: wantads import {table} FILE"
    if status.unread_posts:
        yield "Read the remaining posts: wantads train"
    elif status.model != "current" and (status.rows["ads"] or status.rows["clicks"]):
        yield "Learn from what was imported: wantads train"
    if status.model != "none":
        yield "See the ads for a member: wantads recommend --user ID"
    if others := status.posts_in_other_languages:
        yield f"For ads on posts in {', '.join(others)}, list those languages in {SETTINGS_FILE}."
    if status.rows["ads"] and any("unknown ad" in found for found in status.dangling):
        yield "Add the missing ads: wantads import ads FILE"
    if orphans:
        yield f"Add the campaign {' and '.join(map(str, orphans))}: wantads import campaigns FILE"
    if status.rows["ads"] and status.rows["posts"]:
        yield "See the ads for a post: wantads match --post ID"
        yield "Serve ads, and the console: wantads password, then wantads serve"
