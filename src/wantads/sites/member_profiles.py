"""Builds members' profiles from what they state and what they have posted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from wantads.core.settings import Settings
from wantads.core.times import DAY, now
from wantads.matching.profiles import Profile, stated_profile
from wantads.sites.site_storage import SiteStorage
from wantads.store.database import Connection
from wantads.store.member_queries import MemberRow, listed_members
from wantads.store.post_readings import PastPost, past_posts
from wantads.store.pseudonyms import ErasedMembers

_WEIGHTS = {"want": 1.0, "like": 0.7, "tag": 0.4, "avoid": 1.0}  # a stated interest weighs 1
_FORGOTTEN_BELOW = 0.05
_AVOIDS_KEPT = 20


@dataclass(frozen=True)
class Members:
    """Some members' rows and past posts, by id, from which their profiles are built."""

    listed: dict[str, MemberRow]
    past_posts: dict[str, list[PastPost]]
    settings: Settings
    erased: ErasedMembers

    def has_profile(self, member: str) -> bool:
        """Return whether `member` allows a profile and wasn't erased."""
        row = self.listed.get(member, {})
        return allows_profile(row, self.settings) and not self.erased.is_erased(member)

    def profile(self, member: str, at: int | None = None) -> Profile:
        """Return the profile of `member` as it was at the time `at`, by default now."""
        posts = [post for post in self.past_posts.get(member, ()) if at is None or post.time < at]
        stated = self.listed.get(member, {}).get("interests") or ""
        if (stated or posts) and self.has_profile(member):
            return _build_profile(stated, posts, self.settings, at or now())
        return Profile()


def allows_profile(member: MemberRow, settings: Settings) -> bool:
    """Return whether `member` is no minor and agrees. If they didn't say, `settings` decide."""
    agrees = member.get("personalize")
    return not member.get("minor") and bool(settings.personalize if agrees is None else agrees)


def load_members(
    connection: Connection, settings: Settings, ids: Collection[str] | None = None
) -> Members:
    """Load the members with these `ids`, by default all, for profiles under these `settings`."""
    by_author = groupby(past_posts(connection, ids), key=lambda post: post.author)
    posts = {author: list(group) for author, group in by_author}
    return Members(listed_members(connection, ids), posts, settings, ErasedMembers.of(connection))


def author_profile(storage: SiteStorage, author: str) -> Profile:
    """Return the profile of the member `author` as it is now."""
    with storage.database.reading() as connection:
        return load_members(connection, storage.settings, [author]).profile(author)


def _build_profile(stated: str, posts: Sequence[PastPost], settings: Settings, at: int) -> Profile:
    """Combine stated interests with the tags and targets of `posts`, which fade with age.

    The posts come oldest first, and the latest word on a thing decides whether it is avoided.
    """
    profile = stated_profile(stated)
    interests = list(profile.interests)
    avoids = {avoid.casefold(): avoid for avoid in profile.avoids}
    languages = dict(profile.languages)
    for post in posts:
        age_days = max(at - post.time, 0) / DAY
        tags = [(tag, "tag") for tag in post.tags.split(", ") if tag]
        for text, role in (*tags, *post.interests):
            is_want = role == "want"
            half_life = settings.want_half_life_days if is_want else settings.like_half_life_days
            weight = _WEIGHTS[role] * 0.5 ** (age_days / half_life)
            if weight < _FORGOTTEN_BELOW:
                continue
            languages.setdefault(text, post.language)
            if role == "avoid":
                avoids[text.casefold()] = text
            else:
                interests.append((text, weight))
            if role in ("want", "like"):
                avoids.pop(text.casefold(), None)
    return Profile.of(interests, list(avoids.values())[-_AVOIDS_KEPT:], languages)
