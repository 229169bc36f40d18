"""A page as a decision sees it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
from msgspec import msgpack

from wantads.core.arrays import Mask
from wantads.core.ids import hash_ids
from wantads.matching.candidates import Candidate
from wantads.matching.default.page_query import PageQuery
from wantads.matching.default.shortlist import Avoids, Shortlist, extended, shortlist_of
from wantads.matching.index.catalog import Catalog

PageState = Literal["read", "sensitive", "foreign", "unread", "unknown", "other", "none"]
NOTES: dict[PageState, str] = {
    "sensitive": "The page is sensitive, so it gets only ads marked sensitive_ok.",
    "foreign": "The guard can't read the page's language, so it counts as sensitive. List that "
    "language in the settings, or override the post.",
    "unread": "The post is not read yet, so it counts as sensitive.",
    "unknown": "The site has no such post, so the page counts as sensitive. Import the post, or "
    "list the page under other_pages in the settings.",
}


@dataclass(frozen=True, slots=True)
class PageContext:
    state: PageState
    post: str = ""
    author: str = ""
    tags: frozenset[str] = frozenset()
    choices: dict[int, Candidate] = field(default_factory=dict)  # by row, best first
    ruled_out: frozenset[int] = frozenset()
    avoids: Avoids | None = None
    words: str = ""  # its phrase form, where some ad has negative keywords
    has_targets: bool = False

    @property
    def guarded(self) -> bool:
        return self.state in NOTES


@dataclass(frozen=True)
class KeptShortlist:
    """By the ads' ids, since rows differ from one inventory to the next."""

    stamp: int
    content: bytes

    @classmethod
    def of(cls, shortlist: Shortlist, catalog: Catalog) -> Self:
        def key(row: int) -> str:
            return catalog.creative(row).ad.id

        choices = [(key(choice.row), *choice[1:]) for choice in shortlist.choices]
        return cls(catalog.stamp, msgpack.encode((choices, list(map(key, shortlist.ruled_out)))))


def shortlist_for(
    query: PageQuery, catalog: Catalog, guarded: bool, kept: KeptShortlist | None = None
) -> Shortlist:
    """From a kept one where it will do, with only the ads that changed since weighed again."""
    inventory, campaigns = catalog.inventory, catalog.campaign_of
    changed = None if kept is None or guarded else catalog.changed_since(kept.stamp)
    if kept is not None and changed is not None:
        choices, ruled_out = msgpack.decode(kept.content)
        rows = _rows((choice[0] for choice in choices), catalog, changed)
        held = [Candidate(row, *c[1:]) for row, c in zip(rows, choices, strict=True) if row >= 0]
        if len(held) == len(choices):  # else one that left may have hidden its near-duplicates
            known = Shortlist(held, [row for row in _rows(ruled_out, catalog, changed) if row >= 0])
            fresh = catalog.servable_rows(hash_ids(changed))
            return extended(known, query, inventory, np.sort(fresh[fresh >= 0]), campaigns)
    allowed = open_to(catalog, guarded)
    return (
        shortlist_of(query, inventory, allowed, campaigns) if allowed.any() else Shortlist([], [])
    )


def open_to(catalog: Catalog, guarded: bool) -> Mask:
    return catalog.servable & catalog.inventory.sensitive_ok if guarded else catalog.servable


def _rows(ids: Iterable[str], catalog: Catalog, changed: list[str]) -> list[int]:
    hashes = hash_ids(ids)
    rows = catalog.servable_rows(hashes)
    return (np.where(np.isin(hashes, hash_ids(changed)), -1, rows) if changed else rows).tolist()  # type: ignore[no-any-return]
