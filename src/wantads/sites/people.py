"""Members as the click model sees them."""

import json
from collections.abc import Sequence

import numpy as np

from wantads.engine.cache import Cache
from wantads.filtering.log import Person
from wantads.foundation.arrays import Floats, unit_rows
from wantads.matching.profiles import Profile, stated_profile
from wantads.sites.profiles import Members


def people_of(members: Members, cache: Cache, at: int | None = None) -> dict[str, Person]:
    """As they were `at` a time, so that a held-out click isn't predicted from a later post."""
    profiles = {key: members.profile(key, at) for key in members.listed | members.past}
    texts = list({text: None for profile in profiles.values() for text, _ in _signed(profile)})
    vectors = dict(zip(texts, vectors_of(texts, cache), strict=True))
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
            people[key] = Person(stated, json.loads(row.get("attributes") or "null"), wishes)
    return people


def _signed(profile: Profile) -> list[tuple[str, float]]:
    """What a member has ruled out pushes its ads down."""
    return [*profile.interests, *((avoid, -1 / len(profile.avoids)) for avoid in profile.avoids)]


def vectors_of(texts: Sequence[str], cache: Cache) -> Floats:
    """Zero for an empty text."""
    filled = np.flatnonzero([bool(text) for text in texts])
    index = cache.embed([texts[i] for i in filled.tolist()])
    vectors = np.zeros((len(texts), index.codes.shape[1]), np.float32)
    vectors[filled] = index.vectors(np.arange(len(filled)))
    return vectors
