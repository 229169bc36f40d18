"""Members' profiles, from what they state and what they have posted."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from wantads.core.settings import Settings
from wantads.core.times import DAY, now
from wantads.matching.profiles import Profile, stated_profile
from wantads.sites.site_storage import SiteStorage
from wantads.store import post_readings
from wantads.store.api_keys import ErasedMembers
from wantads.store.site_schema import members

_WEIGHTS = {"want": 1.0, "like": 0.7, "tag": 0.4, "avoid": 1.0}  # against 1 for a stated interest
_FORGOTTEN = 0.05


@dataclass(frozen=True)
class Members:
    listed: dict[str, Mapping[Any, Any]]
    past: dict[str, list[post_readings.PastPost]]
    settings: Settings
    is_present: Callable[[str], bool]  # and not erased

    def has_profile(self, key: str) -> bool:
        return allows_profile(self.listed.get(key, {}), self.settings) and self.is_present(key)

    def profile(self, key: str, at: int | None = None) -> Profile:
        """As it was `at` a time, or is now."""
        if not self.has_profile(key):
            return Profile()
        past = [post for post in self.past.get(key, ()) if at is None or post.time < at]
        stated = self.listed.get(key, {}).get("interests") or ""
        return (
            _profile_from(stated, past, self.settings, at or now()) if stated or past else Profile()
        )


def allows_profile(member: Mapping[Any, Any], settings: Settings) -> bool:
    choice = member.get("personalize")
    return not member.get("minor") and bool(settings.personalize if choice is None else choice)


def load_members(
    connection: sa.Connection, settings: Settings, ids: Collection[str] | None = None
) -> Members:
    query = members.select() if ids is None else members.select().where(members.c.id.in_(ids))
    listed: dict[str, Mapping[Any, Any]] = {
        row["id"]: row for row in connection.execute(query).mappings()
    }
    by_author = groupby(post_readings.past_posts(connection, ids), key=lambda post: post.author)
    past = {author: list(found) for author, found in by_author}
    return Members(listed, past, settings, ErasedMembers.of(connection).spares)


def _profile_from(
    stated: str, past: Sequence[post_readings.PastPost], settings: Settings, at: int
) -> Profile:
    """Stated interests, tags and the targets of past posts, the last two fading with age.

    `past` is oldest first, and the latest word on a thing decides whether it is avoided.
    """
    own = stated_profile(stated)
    weighted, avoids = list(own.interests), {avoid.casefold(): avoid for avoid in own.avoids}
    for post in past:
        tags = [(tag, "tag") for tag in post.tags.split(", ") if tag]
        for text, role in (*tags, *post.interests):
            half_life = (
                settings.want_half_life_days if role == "want" else settings.like_half_life_days
            )
            weight = _WEIGHTS[role] * 0.5 ** (max(at - post.time, 0) / DAY / half_life)
            if weight < _FORGOTTEN:
                continue
            if role == "avoid":
                avoids[text.casefold()] = text
            else:
                weighted.append((text, weight))
            if role in ("want", "like"):
                avoids.pop(text.casefold(), None)
    return Profile.of(weighted, list(avoids.values())[-20:])


def author_profile(storage: SiteStorage, author: str) -> Profile:
    """Return a member's profile as it is now."""
    with storage.database.reading() as connection:
        return load_members(connection, storage.settings, [author]).profile(author)
