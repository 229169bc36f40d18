"""A campaign's terms, and what it has had so far."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self


@dataclass(frozen=True, slots=True)
class Campaign:
    id: str
    advertiser: str = ""
    paid_by: str = ""
    pricing: str = "house"  # "" where there is a price, and no word on what it buys
    price: int = 0
    budget: int | None = None
    daily_budget: int | None = None
    share: float | None = None
    view_goal: int | None = None
    start: int = 0
    end: int | None = None
    frequency_cap: int | None = None
    authors: frozenset[str] = frozenset()
    tags: frozenset[str] = frozenset()
    status: str = "active"

    @classmethod
    def of(cls, row: Mapping[Any, Any]) -> Self:
        stated = {f.name: row[f.name] for f in fields(cls) if row[f.name] is not None}
        unstated = "flat" if row["share"] else "" if row["price"] else "house"
        derived: dict[str, Any] = {
            "pricing": row["pricing"] or unstated,
            "start": 0 if row["start"] is None and row["end"] is None else _start_of(row),
            "authors": split_list(row["authors"]),
            "tags": split_list((row["tags"] or "").casefold()),
        }
        return cls(**stated | derived)

    @property
    def unit_price(self) -> int:
        """What the next billable event costs."""
        return {"cpc": self.price, "cpm": self.price // 1000}.get(self.pricing, 0)

    @property
    def promised(self) -> bool:
        return bool(self.share or self.view_goal)


def _start_of(row: Mapping[Any, Any]) -> int:
    """Without a start, pacing counts from the day that the campaign was entered."""
    return int(row["added"] if row["start"] is None else row["start"])


def split_list(text: str | None) -> frozenset[str]:
    return frozenset(text.split(", ")) if text else frozenset()


HOUSE = Campaign("")  # of the ads that name no campaign


class Delivery(NamedTuple):
    views: int = 0
    spend: int = 0
    spend_today: int = 0
