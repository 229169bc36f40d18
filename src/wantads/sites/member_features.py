"""Describes members for the click model: their stated interests, attributes and profile vector."""

import json
from collections.abc import Sequence

import numpy as np

from wantads.core.arrays import Floats, unit_rows
from wantads.core.member_attributes import usable_attributes
from wantads.matching.profiles import Profile, stated_profile
from wantads.recommending.click_log import MemberTraits
from wantads.sites.member_profiles import Members
from wantads.store.index_cache import IndexCache
from wantads.text.languages import ENGLISH
from wantads.text.short_texts import Company, guess_languages


def member_traits(
    members: Members, cache: IndexCache, at: int | None = None, company: Company | None = None
) -> dict[str, MemberTraits]:
    """Return the traits of the `members` who have some and allow their use, by id.

    Only the posts before the time `at` count, so that no click is predicted from a later post.
    `company` has the ads' languages, for an interest that doesn't show its own.
    """
    ids = filter(members.has_profile, members.listed | members.past_posts)
    profiles = {member: members.profile(member, at) for member in ids}
    interests = {member: _weighted_texts(profile) for member, profile in profiles.items()}
    texts = list(dict.fromkeys(text for pairs in interests.values() for text, _ in pairs))
    known = dict(pair for profile in profiles.values() for pair in profile.languages)
    stated_languages = [known.get(text, "") for text in texts]
    vectors = dict(zip(texts, embed_texts(texts, cache, stated_languages, company), strict=True))
    traits = {}
    for member, pairs in interests.items():
        row = members.listed.get(member, {})
        given = json.loads(row.get("attributes") or "{}")
        attributes = usable_attributes(given, members.settings.member_attributes)
        if pairs or attributes:
            stated = stated_profile(row.get("interests") or "").interests
            weighted = [weight * vectors[text] for text, weight in pairs]
            traits[member] = MemberTraits(
                ", ".join(text for text, _ in stated),
                attributes or None,
                unit_rows(np.sum(weighted, axis=0)) if weighted else None,
            )
    return traits


def embed_texts(
    texts: Sequence[str],
    cache: IndexCache,
    languages: Sequence[str] = (),
    company: Company | None = None,
) -> Floats:
    """Return a vector for each of `texts` through the `cache`. An empty text gets zeros.

    The network goes by each text's language in `languages`, or else by a guess in this `company`.
    """
    guesses = guess_languages(texts, languages, company)
    filled = [row for row, text in enumerate(texts) if text]
    are_foreign = np.array([guesses[row].language != ENGLISH for row in filled], bool)
    index = cache.embed([texts[row] for row in filled], are_foreign)
    vectors = np.zeros((len(texts), index.codes.shape[1]), np.float32)
    vectors[filled] = index.vectors(np.arange(len(filled)))
    return vectors


def _weighted_texts(profile: Profile) -> list[tuple[str, float]]:
    """What a member avoids gets a negative weight, which pushes its ads down."""
    return [*profile.interests, *((avoid, -1 / len(profile.avoids)) for avoid in profile.avoids)]
