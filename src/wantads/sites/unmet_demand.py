"""Unmet demand: what several authors want, and no running ad offers."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
import sqlalchemy as sa

from wantads.auction.campaigns import HOUSE, Delivery
from wantads.auction.pacing import refusal
from wantads.core.arrays import Floats
from wantads.core.times import day_at, now
from wantads.matching.default.default_ranker import statement_query
from wantads.matching.default.relevance_model import shipped_relevance_model
from wantads.matching.index.catalog import Catalog
from wantads.sites.member_features import embed_texts
from wantads.sites.member_profiles import allows_profile
from wantads.sites.site_storage import SiteStorage
from wantads.store.ledger_entries import deliveries
from wantads.store.post_readings import ACTIVE, OF_THIS_TEXT, SENSITIVE, WHEN
from wantads.store.rule_queries import campaigns_of
from wantads.store.site_schema import members, posts, readings
from wantads.text.encoder import Encoder

FEWEST_AUTHORS = 3  # so that no group points to one person
POSTS_SEARCHED, MOST_GROUPS, _GROUPS_TRIED = 5000, 100, 1000
_SAME_MEANING, _SERVED = 0.7, 0.5  # a cosine, and an ad's fit


@dataclass(frozen=True)
class Demand:
    want: str
    also: list[str]  # other wordings that more than one author used
    authors: int
    posts: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def unmet_demand(storage: SiteStorage, catalog: Catalog) -> list[Demand]:
    wanted = _wants(storage)
    texts = sorted(wanted, key=lambda text: (-len(set(wanted[text].values())), len(text), text))
    groups = _by_meaning(embed_texts(texts, storage.cache))
    found = filter(None, (_demand({texts[i]: wanted[texts[i]] for i in group}) for group in groups))
    ranked = sorted(found, key=lambda each: (-each.authors, -each.posts, each.want))[:_GROUPS_TRIED]
    is_served = _judge(catalog, _running_campaigns(storage), storage.cache.encoder)
    return list(islice((each for each in ranked if not is_served(each.want)), MOST_GROUPS))


def _demand(wordings: dict[str, dict[str, str]]) -> Demand | None:
    """Under words that more than one author used, since one author's own could point to them."""
    authors = {post: author for own in wordings.values() for post, author in own.items()}
    shared = [text for text, own in wordings.items() if len(set(own.values())) > 1]
    if not shared:
        users: dict[str, set[str]] = defaultdict(set)
        for text, own in wordings.items():
            for word in text.split():
                users[word].update(own.values())
        shared = [" ".join(word for word in next(iter(wordings)).split() if len(users[word]) > 1)]
    count = len(set(authors.values()))
    return (
        Demand(shared[0], shared[1:6], count, len(authors))
        if shared[0] and count >= FEWEST_AUTHORS
        else None
    )


def _running_campaigns(storage: SiteStorage) -> frozenset[str]:
    """One that only waits for its pace, or for tomorrow's budget, still serves."""
    moment = now()
    day = day_at(moment, storage.settings.time_zone)
    with storage.database.reading() as connection, storage.ledger.reading() as books:
        campaigns, delivered = campaigns_of(connection) | {"": HOUSE}, deliveries(books, day.name)
    refusals = {
        k: refusal(c, delivered.get(k, Delivery()), moment, day) for k, c in campaigns.items()
    }
    return frozenset(k for k, why in refusals.items() if not why or "pace" in why or "today" in why)


@lru_cache(maxsize=1)
def _judge(catalog: Catalog, running: frozenset[str], encoder: Encoder) -> Callable[[str], bool]:
    """Whether a want is served. The answers are kept until the ads or campaigns change."""
    may_run = np.array([key in running for key in catalog.campaign_ids], bool)
    allowed = catalog.servable & may_run[catalog.campaign_of]

    @lru_cache(maxsize=2 * _GROUPS_TRIED)
    def is_served(want: str) -> bool:
        query = statement_query(f"I want to buy {want}.", encoder) if allowed.any() else None
        choices = (
            shipped_relevance_model().rank(query, catalog.inventory, allowed, 10) if query else ()
        )
        return any(choice.score >= _SERVED for choice in choices)

    return is_served


def _wants(storage: SiteStorage) -> dict[str, dict[str, str]]:
    """For each want, the posts that have it, with their authors."""
    query = (
        sa.select(
            *posts.c["id", "author"], readings.c.interests, *members.c["personalize", "minor"]
        )
        .select_from(
            posts.join(readings, OF_THIS_TEXT).outerjoin(members, members.c.id == posts.c.author)
        )
        .where(ACTIVE, ~SENSITIVE, posts.c.author.is_not(None))
    )
    with storage.database.reading() as connection:
        rows = (
            connection.execute(query.order_by(WHEN.desc()).limit(POSTS_SEARCHED)).mappings().all()
        )
    wanted: dict[str, dict[str, str]] = defaultdict(dict)
    settings = storage.settings
    for row in rows:
        for text, role in json.loads(row["interests"]) if allows_profile(row, settings) else ():
            if role == "want":
                wanted[text.casefold()][row["id"]] = row["author"]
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
