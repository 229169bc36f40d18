"""Unmet demand: what several authors want, and no running ad offers."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from wantads.auction.market import Market
from wantads.auction.refusals import TEMPORARY
from wantads.core.arrays import Floats
from wantads.core.times import day_at, now
from wantads.matching.default.relevance_model import shipped_relevance_model
from wantads.matching.index.catalog import Catalog
from wantads.matching.offers import is_offered
from wantads.matching.statements import can_read, statement_query
from wantads.sites.member_features import embed_texts
from wantads.sites.member_profiles import allows_profile
from wantads.sites.site_storage import SiteStorage
from wantads.store.ledger_entries import load_deliveries
from wantads.store.member_queries import latest_wants
from wantads.store.rule_queries import load_campaigns
from wantads.text.encoder import Encoder
from wantads.text.languages import ENGLISH

FEWEST_AUTHORS = 3  # so that no group points to one person
POSTS_SEARCHED = 5000
_MOST_GROUPS = 100
_GROUPS_TRIED = 1000
_SAME_MEANING = 0.7  # the least cosine between two wordings of one want
_SERVED = 0.5  # the least fit of an ad that meets a want

Wordings = dict[str, dict[str, str]]  # for each wording, the author of each post that uses it


@dataclass(frozen=True)
class Demand:
    """A thing that several authors want.

    Attributes:
        want: Its commonest wording.
        also: Other wordings that more than one author used.
        authors: How many authors want it.
        posts: How many posts say so.
    """

    want: str
    also: list[str]
    authors: int
    posts: int

    def to_dict(self) -> dict[str, Any]:
        """Return the fields for JSON."""
        return asdict(self)


def unmet_demand(storage: SiteStorage, catalog: Catalog) -> list[Demand]:
    """Return the wants in the newest posts that no running ad in `catalog` meets, largest first."""
    wants, language_of = _load_wants(storage)
    texts = sorted(wants, key=lambda text: (-len(set(wants[text].values())), len(text), text))
    demands = []
    vectors = embed_texts(texts, storage.cache, [language_of[text] for text in texts])
    for rows in _group_by_meaning(vectors):
        demand = _describe_group({texts[row]: wants[texts[row]] for row in rows})
        if demand.want and demand.authors >= FEWEST_AUTHORS:
            demands.append(demand)
            language_of.setdefault(demand.want, language_of[texts[rows[0]]])
    demands.sort(key=lambda demand: (-demand.authors, -demand.posts, demand.want))
    is_served = _served_test(catalog, _running_campaigns(storage), storage.cache.encoder)
    readable = {code: code if can_read(code) else ENGLISH for code in set(language_of.values())}
    unmet = (
        demand
        for demand in demands[:_GROUPS_TRIED]
        if not is_served(demand.want, readable[language_of[demand.want]])
    )
    return list(islice(unmet, _MOST_GROUPS))


def _load_wants(storage: SiteStorage) -> tuple[Wordings, dict[str, str]]:
    """Return the wordings, and the language of the newest post that uses each."""
    wants: Wordings = defaultdict(dict)
    language_of: dict[str, str] = {}
    settings = storage.settings
    with storage.database.reading() as connection:
        for post in latest_wants(connection, POSTS_SEARCHED):
            if allows_profile(post.consent, settings):
                for text in post.wants:
                    wants[text.casefold()][post.id] = post.author
                    language_of.setdefault(text.casefold(), post.language)
    return wants, language_of


def _group_by_meaning(vectors: Floats) -> list[list[int]]:
    """Each row joins the nearest earlier group that is near enough, or else leads a new one."""
    leaders = np.empty_like(vectors)
    groups: list[list[int]] = []
    for row, vector in enumerate(vectors):
        cosines = leaders[: len(groups)] @ vector
        if groups and cosines.max() >= _SAME_MEANING:
            groups[cosines.argmax()].append(row)
        else:
            leaders[len(groups)] = vector
            groups.append([row])
    return groups


def _describe_group(group: Wordings) -> Demand:
    """Use only words that more than one author used, since one author's could point to them."""
    authors = {post: author for posts in group.values() for post, author in posts.items()}
    shared = [text for text, posts in group.items() if len(set(posts.values())) > 1]
    if not shared:
        authors_of: dict[str, set[str]] = defaultdict(set)
        for text, posts in group.items():
            for word in text.split():
                authors_of[word].update(posts.values())
        shared = [" ".join(word for word in next(iter(group)).split() if len(authors_of[word]) > 1)]
    return Demand(shared[0], shared[1:6], authors=len(set(authors.values())), posts=len(authors))


def _running_campaigns(storage: SiteStorage) -> frozenset[str]:
    """Return the campaigns that run, or only wait for their pace or for tomorrow's budget."""
    moment = now()
    day = day_at(moment, storage.settings.time_zone)
    with storage.database.reading() as connection, storage.ledger.reading() as ledger:
        delivered = load_deliveries(ledger, day.name)
        market = Market(load_campaigns(connection), deliveries=delivered, now=moment, day=day)
    offers = map(market.offer, ["", *market.campaigns])
    return frozenset(offer.campaign.id for offer in offers if offer.refusal in (None, *TEMPORARY))


@lru_cache(maxsize=1)
def _served_test(
    catalog: Catalog, running: frozenset[str], encoder: Encoder
) -> Callable[[str, str], bool]:
    """Return a test of whether a want in some language is served.

    It remembers its answers until ads or campaigns change.
    """
    may_run = np.array([key in running for key in catalog.campaign_ids], bool)
    allowed = catalog.servable & may_run[catalog.campaign_codes]

    @lru_cache(maxsize=2 * _GROUPS_TRIED)
    def is_served(want: str, language: str) -> bool:
        readable = allowed & catalog.inventory.readable_on(language)
        query = statement_query("want", want, language, encoder) if readable.any() else None
        if not query:
            return False
        model = shipped_relevance_model(query.model)
        ranked = model.rank(query, catalog.inventory, readable, 10)
        fitting = (catalog.creative(each.row) for each in ranked if each.score >= _SERVED)
        return any(is_offered(creative, want, language, encoder) for creative in fitting)

    return is_served
