"""Unmet demand: what several authors want, and no running ad offers."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from wantads.engine.catalog import Catalog
from wantads.foundation.arrays import Floats
from wantads.foundation.times import now
from wantads.matching.best import statement
from wantads.matching.blend import shipped_blend
from wantads.sites.home import Home
from wantads.sites.people import vectors_of
from wantads.sites.profiles import members_of
from wantads.store.posts import ACTIVE, OF_THIS_TEXT, SENSITIVE, WHEN
from wantads.store.rules import campaigns_of
from wantads.store.schema import posts, readings
from wantads.store.statements import in_steps

FEWEST_AUTHORS = 3  # so that no group points to one person
POSTS_SEARCHED, MOST_GROUPS = 5000, 200
_SAME_MEANING, _SERVED = 0.7, 0.5  # a cosine, and an ad's fit


@dataclass(frozen=True)
class Demand:
    want: str
    also: list[str]  # other wordings that more than one author used
    authors: int
    posts: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def unmet_demand(home: Home, catalog: Catalog) -> list[Demand]:
    wanted = _wants(home)
    texts = sorted(wanted, key=lambda text: (-len(set(wanted[text].values())), len(text), text))
    found = []
    for group in _by_meaning(vectors_of(texts, home.cache)):
        own = [texts[place] for place in group]
        authors = {post: author for text in own for post, author in wanted[text].items()}
        if (count := len(set(authors.values()))) >= FEWEST_AUTHORS:
            shared = [text for text in own[1:] if len(set(wanted[text].values())) > 1]
            found.append(Demand(own[0], shared[:5], count, len(authors)))
    found.sort(key=lambda each: (-each.authors, -each.posts, each.want))
    with home.database.reading() as connection:
        campaigns, moment = campaigns_of(connection), now()
    running = {
        "",
        *(k for k, c in campaigns.items() if c.status == "active" and moment < (c.end or 2**62)),
    }
    allowed = (
        catalog.servable
        & np.array([key in running for key in catalog.campaign_ids], bool)[catalog.campaign_of]
    )

    def is_served(want: str) -> bool:
        query = statement(f"I want to buy {want}.", home.cache.encoder) if allowed.any() else None
        choices = shipped_blend().rank(query, catalog.inventory, allowed, 10) if query else ()
        return any(choice.score >= _SERVED for choice in choices)

    return [each for each in found[:MOST_GROUPS] if not is_served(each.want)]


def _wants(home: Home) -> dict[str, dict[str, str]]:
    """For each want, the posts that have it, with their authors."""
    query = sa.select(posts.c.id, posts.c.author, readings.c.interests).order_by(WHEN.desc())
    query = query.where(OF_THIS_TEXT, ACTIVE, ~SENSITIVE, posts.c.author.is_not(None))
    willing: set[str] = set()
    with home.database.reading() as connection:
        rows = connection.execute(query.limit(POSTS_SEARCHED)).all()
        for step in in_steps(Counter(row.author for row in rows)):
            willing.update(filter(members_of(connection, home.settings, step).has_profile, step))
    wanted: dict[str, dict[str, str]] = defaultdict(dict)
    for post, author, interests in rows:
        for text, role in json.loads(interests) if author in willing else ():
            if role == "want":
                wanted[text.casefold()][post] = author
    return wanted


def _by_meaning(vectors: Floats) -> list[list[int]]:
    """Each joins the nearest earlier group that is near enough, or else leads a new one."""
    leaders, groups = np.empty_like(vectors), list[list[int]]()
    for place, vector in enumerate(vectors):
        cosines = leaders[: len(groups)] @ vector
        if len(groups) and cosines.max() >= _SAME_MEANING:
            groups[cosines.argmax()].append(place)
        else:
            leaders[len(groups)] = vector
            groups.append([place])
    return groups
