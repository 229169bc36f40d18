"""A page as the eligibility rules see it. Only this module decides to hold a page back."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from wantads.auction.refusals import AdRefusal
from wantads.matching.candidates import Candidate
from wantads.matching.default.shortlist import Avoids
from wantads.matching.index.inventory import Inventory
from wantads.matching.keywords import phrase_form
from wantads.matching.page_features import PageFeatures
from wantads.text.page import PlainPage, whole_text


class ResolvedPage(NamedTuple):
    """A page with all that is known about it. The last three fields are for a site's posts."""

    page: PlainPage
    features: PageFeatures | None  # None until the page has been read
    post: str = ""
    tags: frozenset[str] = frozenset()
    override: bool | None = None  # the publisher's word on whether it is sensitive


@dataclass(frozen=True, slots=True)
class PageContext:
    """What a decision needs of a page. The ad server keeps one in memory for each busy post."""

    held_back: AdRefusal | None = None  # why the page gets only ads marked sensitive_ok
    post: str = ""
    author: str = ""
    tags: frozenset[str] = frozenset()
    words: str = ""  # the text in `phrase_form`, if any ad has negative keywords
    # The rest is the page's shortlist. `match` searches as it goes, and leaves these empty.
    candidates: dict[int, Candidate] = field(default_factory=dict)  # by row, best first
    left_off: dict[int, int | None] = field(default_factory=dict)
    ruled_out: frozenset[int] = frozenset()
    avoids: Avoids | None = None
    has_targets: bool = False  # whether the author wants or likes anything


def page_context(
    resolved: ResolvedPage, allowed_languages: Collection[str], inventory: Inventory
) -> PageContext:
    """Return a page's context for the ads of `inventory`, without a shortlist."""
    page = resolved.page
    return PageContext(
        held_back=_reason_to_hold_back(resolved, allowed_languages),
        post=resolved.post,
        author=page.author or "",
        tags=resolved.tags,
        words=phrase_form(whole_text(page)) if inventory.has_negative_keywords else "",
    )


def _reason_to_hold_back(page: ResolvedPage, languages: Collection[str]) -> AdRefusal | None:
    if page.features is None:
        return AdRefusal.UNREAD_PAGE
    if page.override is not None:
        return AdRefusal.SENSITIVE_PAGE if page.override else None
    if not page.features.read:
        return None if page.features.language in languages else AdRefusal.FOREIGN_PAGE
    return AdRefusal.SENSITIVE_PAGE if page.features.classes else None
