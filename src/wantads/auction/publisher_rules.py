"""Authors' picks, and blocks: what may not be shown on the site, an author's pages or a post."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from wantads.auction.campaigns import Campaign
from wantads.core.errors import InputError

MOST_PICKS = 3  # as on the click paper's site (section II)


class Block(NamedTuple):
    scope: str  # site, author or post
    place: str  # the author's or the post's id
    kind: str  # ad, campaign, advertiser, category, or all
    value: str

    @classmethod
    def of(cls, author: str | None = None, post: str | None = None, **what: str | None) -> Self:
        if any(value is not None and not value.strip() for value in (author, post, *what.values())):
            raise InputError("A block has an empty name. Fill it in, or leave it out.")
        named = [(kind, value.strip()) for kind, value in what.items() if value]
        if (author and post) or len(named) > 1 or not (named or author or post):
            raise InputError(
                "Name what to block (one ad, campaign, advertiser or category), where (one author "
                "or post), or both."
            )
        scope = "author" if author else "post" if post else "site"
        kind, value = named[0] if named else ("all", "")
        folded = value.casefold() if kind in ("advertiser", "category") else value
        return cls(scope, author or post or "", kind, folded)

    def __str__(self) -> str:
        what = "every ad" if self.kind == "all" else f"the {self.kind} {self.value!r}"
        where = {"author": "the pages of", "post": "the post"}.get(self.scope)
        return f"{what} on {f'{where} {self.place!r}' if where else 'the whole site'}"


@dataclass(frozen=True)
class PublisherRules:
    picks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    blocks: Mapping[tuple[str, str], dict[tuple[str, str], Block]] = field(default_factory=dict)

    @classmethod
    def of(cls, picks: Iterable[Sequence[str]], blocks: Iterable[Block]) -> Self:
        by_author: dict[str, list[str]] = {}
        for author, ad in picks:
            by_author.setdefault(author, []).append(ad)
        by_place: dict[tuple[str, str], dict[tuple[str, str], Block]] = {}
        for block in blocks:
            by_place.setdefault(block[:2], {})[block[2:]] = block
        return cls(by_author, by_place)

    def block_on(
        self, post: str, author: str, ad: str, category: str, campaign: Campaign
    ) -> Block | None:
        """A blocked category covers what lies beneath it, as "Drinks" does "Drinks > Wine"."""
        path = category.casefold()
        traits = [
            ("all", ""),
            ("ad", ad),
            ("campaign", campaign.id),
            ("advertiser", campaign.advertiser.casefold()),
            ("category", path),
            *(("category", part.strip()) for part in path.replace(",", ">").split(">")),
            *(("category", path[:i].strip()) for i, mark in enumerate(path) if mark == ">"),
        ]
        for place in (("site", ""), ("author", author), ("post", post)):
            if blocked := self.blocks.get(place):
                for trait in traits:
                    if trait in blocked:
                        return blocked[trait]
        return None
