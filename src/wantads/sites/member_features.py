"""Members as the click model sees them."""

import json
from collections.abc import Sequence

import numpy as np

from wantads.core.arrays import Floats, unit_rows
from wantads.matching.profiles import Profile, stated_profile
from wantads.recommending.click_log import MemberTraits
from wantads.sites.member_profiles import Members
from wantads.store.index_cache import IndexCache


def member_traits(
    members: Members, cache: IndexCache, at: int | None = None
) -> dict[str, MemberTraits]:
    """As they were `at` a time, so that a held-out click isn't predicted from a later post."""
    profiles = {key: members.profile(key, at) for key in members.listed | members.past}
    texts = list({text: None for profile in profiles.values() for text, _ in _signed(profile)})
    vectors = dict(zip(texts, embed_texts(texts, cache), strict=True))
    people = {}
    for key in filter(members.has_profile, profiles):
        row, weighted = (
            members.listed.get(key, {}),
            [w * vectors[t] for t, w in _signed(profiles[key])],
        )
        if weighted or row.get("attributes"):
            stated = ", ".join(
                text for text, _ in stated_profile(row.get("interests") or "").interests
            )
            wishes = unit_rows(np.sum(weighted, axis=0)) if weighted else None
            people[key] = MemberTraits(stated, json.loads(row.get("attributes") or "null"), wishes)
    return people


def _signed(profile: Profile) -> list[tuple[str, float]]:
    """What a member has ruled out pushes its ads down."""
    return [*profile.interests, *((avoid, -1 / len(profile.avoids)) for avoid in profile.avoids)]


def embed_texts(texts: Sequence[str], cache: IndexCache) -> Floats:
    """Zero for an empty text."""
    filled = np.flatnonzero([bool(text) for text in texts])
    index = cache.embed([texts[i] for i in filled.tolist()])
    vectors = np.zeros((len(texts), index.codes.shape[1]), np.float32)
    vectors[filled] = index.vectors(np.arange(len(filled)))
    return vectors
