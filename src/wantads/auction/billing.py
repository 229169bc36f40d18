"""Turns followed links into events: which count, which are invalid, and what each costs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from wantads.auction.campaigns import HOUSE, Campaign
from wantads.auction.pacing import fee_due
from wantads.core.settings import Settings
from wantads.core.times import DAY, day_at

LINK_LIFE = DAY
FLOOD = "flood"
_CATCH_UP = 20  # views


def url_digest(url: str) -> int:
    """Return the number by which a tracking link names its ad's `url`."""
    return xxh3_64_intdigest(url.encode()) >> 1  # so that it fits a signed column


class LinkPayload(NamedTuple):
    """What a tracking link carries. Links that are out must keep opening, so only append fields."""

    expiry: int
    ad: str
    campaign: str
    pricing: str
    price: int
    post: str
    author: str
    viewer: str  # only where they allow personalization
    visitor: int  # a keyed hash, or 0 where the decision was for nobody in particular
    method: str
    experiment: str
    model: int
    position: int
    page_fit: int  # in hundredths
    viewer_fit: int
    authors_lead: bool  # as `Viewer.page_leads`
    picked: bool
    flag: str  # "preview", or why nothing that follows from this decision is valid


class Hit(NamedTuple):
    """A browser's request for a tracking link."""

    link: bytes
    payload: LinkPayload
    kind: str  # view or click
    time: int
    address: int  # a keyed hash
    invalid: str = ""


class Event(NamedTuple):
    """A view or a click as the ledger stores it. The fields are the columns of its table."""

    number: int
    link: bytes
    kind: str
    invalid: str
    time: int
    day: str
    campaign: str
    ad: str
    post: str
    author: str
    viewer: str
    visitor: int
    method: str
    experiment: str
    model: int
    position: int
    page_fit: int
    viewer_fit: int
    authors_lead: bool
    picked: bool
    charge: int = 0
    voided: str | None = None


_CARRIED = [name for name in LinkPayload._fields if name in Event._fields and name != "visitor"]


@dataclass
class LedgerBatch:
    """The part of the ledger that some hits touch, read while no one else can write.

    `sums` is keyed by a measure, a campaign, a day and a visitor. None stands for all of them.
    """

    campaigns: Mapping[str, Campaign]
    settings: Settings
    last_number: int
    known: set[tuple[bytes, str, str]]  # link, kind, and why it was invalid
    sums: Counter[tuple[str, str, str | None, int | None]]
    entered: list[Event] = field(default_factory=list)

    def enter(self, hit: Hit) -> str:
        """Add a hit's event to `entered`. Return "counted", "repeated" or why it is invalid."""
        invalid = hit.payload.flag or hit.invalid
        if not invalid and hit.time >= hit.payload.expiry:
            invalid = "expired"
        # A flood's link is used up. A crawler's or a prefetch's is left for the person.
        if any((hit.link, hit.kind, reason) in self.known for reason in ("", FLOOD, invalid)):
            return "repeated"
        event = self._event(hit, invalid)
        if not invalid:
            event = event._replace(charge=self._charge(event, hit.payload))
            if self._floods(event):
                event = event._replace(invalid=FLOOD, charge=0)
            else:
                if hit.kind == "click":
                    self.enter(hit._replace(kind="view"))
                self._count(event)
        self.known.add((hit.link, hit.kind, event.invalid))
        self.last_number = max(self.last_number + 1, hit.time)
        self.entered.append(event._replace(number=self.last_number))
        return event.invalid or "counted"

    def _event(self, hit: Hit, invalid: str) -> Event:
        day = day_at(hit.time, self.settings.time_zone).name
        carried = {name: getattr(hit.payload, name) for name in _CARRIED}
        visitor = hit.payload.visitor or hit.address
        return Event(0, hit.link, hit.kind, invalid, hit.time, day, visitor=visitor, **carried)

    def _charge(self, event: Event, payload: LinkPayload) -> int:
        """At the price that the decision was made on, and within the budgets."""
        campaign = self.campaigns.get(event.campaign, HOUSE)
        left = min((budget - spent for spent, budget in self._budgets(event, None)), default=2**62)
        if (payload.pricing, event.kind) in (("cpc", "click"), ("cpm", "view")):
            return payload.price if payload.price <= left else 0
        if (payload.pricing, campaign.pricing, event.kind) != ("flat", "flat", "view"):
            return 0
        due = fee_due(campaign, self.sums["views", event.campaign, None, None] + 1, event.time)
        owed = due - self.sums["spend", event.campaign, None, None]
        if due < campaign.price and not campaign.view_goal:
            owed //= _CATCH_UP  # after a quiet spell, one page must not be credited with all of it
        return max(min(owed, left), 0)

    def _floods(self, event: Event) -> bool:
        """Past a day's limit, or about to take more than half of a budget."""
        limit = getattr(self.settings, f"{event.kind}s_per_visitor")
        if self.sums[f"{event.kind}s", event.campaign, event.day, event.visitor] >= limit:
            return True
        if not event.charge or self.campaigns.get(event.campaign, HOUSE).pricing == "flat":
            return False
        own = self._budgets(event, event.visitor)
        return any(spent and spent + event.charge > budget / 2 for spent, budget in own)

    def _count(self, event: Event) -> None:
        for day in (None, event.day):
            for visitor in (None, event.visitor):
                self.sums[f"{event.kind}s", event.campaign, day, visitor] += 1
                self.sums["spend", event.campaign, day, visitor] += event.charge

    def _budgets(self, event: Event, visitor: int | None) -> Iterator[tuple[int, int]]:
        """What has been spent of each budget that applies, and that budget."""
        campaign = self.campaigns.get(event.campaign, HOUSE)
        for day, budget in ((None, campaign.budget), (event.day, campaign.daily_budget)):
            if budget is not None:
                yield self.sums["spend", event.campaign, day, visitor], budget
