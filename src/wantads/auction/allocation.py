"""The one decision: which ads to show on a page to a viewer. It does no I/O.

Slots go to what was promised, then to the author's picks, then to paid ads above the relevance
floor by expected revenue, and last to house ads.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from random import Random
from typing import Literal, NamedTuple

from wantads.auction.campaigns import Campaign
from wantads.auction.market import Market
from wantads.auction.page_context import NOTES, PageContext
from wantads.matching.candidates import NEAR_DUPLICATE, Candidate
from wantads.matching.index.catalog import Creative
from wantads.matching.keywords import keyword_in

Ground = Literal["promised", "picked", "relevant", "explored", "filler", "random"]
_TRIES = 12  # ads of one campaign, where any of them would do
_SHARE_OF_BEST = 0.4  # stricter than in matching, since here a price can put a long shot first
_PROFILE = 0.5  # what an author's lasting interests count for, against the page's own words


class Viewer(NamedTuple):
    is_member: bool = False
    follows_author: bool = True  # the author, or someone of whom nothing may be used
    fits: Mapping[int, tuple[float, int]] = {}  # by row: the fit, and the signal behind it
    views_today: Mapping[str, int] = {}  # by campaign, of those that have a cap


class Slot(NamedTuple):
    row: int
    creative: Creative
    campaign: Campaign
    ground: Ground
    page_fit: float
    viewer_fit: float
    picked: bool


class Auction:
    """One page view. `profile` holds the ads that suit the author's lasting interests."""

    def __init__(
        self, market: Market, page: PageContext, viewer: Viewer, profile: Mapping[int, float]
    ) -> None:
        self.market, self.page, self.viewer = market, page, viewer
        self.catalog, self._codes = market.catalog, market.catalog.campaign_of.data
        self.authors_lead = viewer.follows_author
        picks = map(self.catalog.ids.row, market.rules.picks.get(page.author, ()))
        self.picks = [row for row in picks if row >= 0]
        self._slots: list[Slot] = []
        self._refusals: dict[int, str | None] = {}
        self.choices = self._above_floor(page.choices.values())
        if profile and not (self.choices and page.has_targets):
            lasting = (Candidate(row, _PROFILE * fit, "profile") for row, fit in profile.items())
            self.choices = self._above_floor(lasting) | self.choices

    def decide(self, count: int, rng: Random) -> list[Slot]:
        self._slots = []
        places = self._promise(count, rng)
        ranked = self.ranked()
        self._fill(sorted(self.picks, key=self.logit, reverse=True), "picked", count)
        self._fill(ranked, "relevant", count)
        if rng.random() < self.market.settings.exploration:
            self._explore(ranked, count, rng)
        if self.market.settings.fill_with_house_ads and len(self._slots) < count:
            self._fill(self._any_of(self.market.house, rng), "filler", count)
        # A share was sold of every position, and not just of the first.
        slots, promised = self._slots[len(places) :], self._slots[: len(places)]
        for place, slot in sorted(zip(places, promised, strict=True), key=lambda pair: pair[0]):
            slots.insert(place, slot)
        return slots

    def at_random(self, count: int, rng: Random) -> list[Slot]:
        """An experiment's baseline: any ad that may run here."""
        size = len(self._codes)
        rows = rng.sample(range(size), min(size, 20 * _TRIES))
        self._slots = []
        self._promise(count, rng)
        self._fill((row for row in rows if self._competes(row)), "random", count)
        return self._slots

    def ranked(self) -> list[int]:
        """The ads above the floor whose campaigns run, in the order of their claim to a slot."""
        keyed, choices, offer, codes = [], self.choices, self.market.offer, self._codes
        for row in choices.keys() | self.viewer.fits.keys():
            campaign, refusal, per_view, per_click, competes, _ = offer(codes[row])
            if competes and not refusal:
                logit = self.logit(row)
                revenue = per_view + per_click / (1 + math.exp(-logit))
                follows = self.authors_lead and row not in choices
                keyed.append((campaign.pricing == "house", follows, -revenue, -logit, row))
        return [key[-1] for key in sorted(keyed)]

    def logit(self, row: int, position: int = 0) -> float:
        odds, choice, own = self.market.odds, self.choices.get(row), self.viewer.fits.get(row)
        page, viewer, pick = odds.terms(self.authors_lead)
        return float(
            odds.base
            + odds.positions[position]
            + self.market.learned.biases.item(row)
            + (page * choice.score if choice else 0)
            + (viewer * own[0] if own else 0)
            + (pick if row in self.picks else 0)
        )

    def refusal(self, row: int) -> str | None:
        """Why an ad may not be shown here, however well it fits."""
        if row not in self._refusals:
            self._refusals[row] = self._campaigns_refusal(self._codes[row]) or self._ads_refusal(
                row
            )
        return self._refusals[row]

    def twin_of(self, row: int) -> Slot | None:
        creative = self.catalog.creative(row)
        for slot in self._slots:
            alike = slot.creative.plain_title == creative.plain_title
            if alike or slot.creative.vector @ creative.vector >= NEAR_DUPLICATE:
                return slot
        return None

    def _campaigns_refusal(self, code: int) -> str | None:
        offer, page = self.market.offer(code), self.page
        campaign, why = offer.campaign, offer.refusal
        if offer.conditional and not why:
            targeted = page.author in campaign.authors or not campaign.tags.isdisjoint(page.tags)
            if (campaign.authors or campaign.tags) and not targeted:
                why = "targets other authors or tags"
            elif self.viewer.views_today.get(campaign.id, 0) >= (
                campaign.frequency_cap or math.inf
            ):
                why = "has reached its frequency cap for this member today"
        return why and f"Its campaign {campaign.id!r} {why}."

    def _ads_refusal(self, row: int) -> str | None:
        page, rules, (ad, vector, _) = self.page, self.market.rules, self.catalog.creative(row)
        if not self.catalog.servable[row] or ad.id in self.market.stopped:
            return "It is paused or retired." if ad.url else "It has no url."
        if not ad.sensitive_ok and page.state in NOTES:
            return NOTES[page.state]
        if row in page.ruled_out:
            return "The author has ruled out what it offers."
        if page.avoids and row not in page.choices and (avoid := page.avoids.against(vector)):
            return f'The author has ruled out "{avoid}".'
        if ad.negative_keywords and (keyword := keyword_in(ad.negative_keywords, page.words)):
            return f'The page has its negative keyword "{keyword}".'
        if rules.blocks:
            campaign = self.market.offer(self._codes[row]).campaign
            if block := rules.block_on(page.post, page.author, ad.id, ad.category, campaign):
                return f"A block covers {block}."
        return None

    def _above_floor(self, choices: Iterable[Candidate]) -> dict[int, Candidate]:
        """The floor follows the best ad that may run, so a spent budget doesn't empty a page."""
        kept, floor = {}, None
        for choice in choices:
            if floor is None and self._competes(choice.row) and not self.refusal(choice.row):
                floor = _SHARE_OF_BEST * choice.score
            if floor is not None and choice.score < floor:
                break
            kept[choice.row] = choice
        return kept

    def _competes(self, row: int) -> bool:
        offer = self.market.offer(self._codes[row])
        return offer.competes and not offer.refusal

    def _promise(self, count: int, rng: Random) -> list[int]:
        """Fill the slots that shares and goals have a claim to, and return their positions."""
        market, places = self.market, list[int]()
        if not (market.shares or market.goals):
            return places
        free = rng.sample(range(count), count)
        # Evenly spaced draws give each campaign its share of the slots, and as seldom two at once.
        stretch, mark, claims = max(sum(share for _, share in market.shares), 1), rng.random(), []
        for code, share in market.shares:
            mark, before = mark + share / stretch * count, mark
            claims += [code] * (int(mark) - int(before))
        for code in claims + market.goals:
            if free and self._fill(self._best_of(code, rng), "promised", len(self._slots) + 1):
                places.append(free.pop())
        return places

    def _best_of(self, code: int, rng: Random) -> Iterator[int]:
        suited = (row for row in (*self.choices, *self.viewer.fits) if self._codes[row] == code)
        yield from sorted(suited, key=self.logit, reverse=True)
        yield from self._any_of([code], rng)

    def _any_of(self, codes: list[int], rng: Random) -> Iterator[int]:
        """The campaigns take turns, in a random order."""
        drawn = []
        for code in rng.sample(codes, min(len(codes), 4 * _TRIES)):
            rows = self.catalog.rows_of(code, self.page.guarded)
            if len(rows) and not self._campaigns_refusal(code):
                places = rng.sample(range(len(rows)), min(len(rows), 2 * _TRIES))
                drawn.append(rows[places].tolist())
                yield drawn[-1][0]
        for turn in range(1, 2 * _TRIES):
            yield from (own[turn] for own in drawn if turn < len(own))

    def _explore(self, ranked: list[int], count: int, rng: Random) -> None:
        """The last slot goes to a relevant ad whose click rate is not yet known."""
        if len(self._slots) < count or self._slots[-1].ground != "relevant":
            return
        last, market = self._slots.pop(), self.market
        is_house = last.campaign.pricing == "house"
        rivals = [
            row
            for row in ranked[ranked.index(last.row) + 1 :]
            if market.learned.little_seen[row]
            and (market.offer(self._codes[row]).campaign.pricing == "house") == is_house
        ]
        if not self._fill(rng.sample(rivals, len(rivals)), "explored", count):
            self._slots.append(last)

    def _fill(self, rows: Iterable[int], ground: Ground, count: int) -> bool:
        """Returns whether `count` slots are now filled."""
        for row in rows if len(self._slots) < count else ():
            if not self.refusal(row) and not self.twin_of(row) and not self._at_cap(row):
                choice, own = self.choices.get(row), self.viewer.fits.get(row)
                fits = choice.score if choice else 0.0, own[0] if own else 0.0
                campaign = self.market.offer(self._codes[row]).campaign
                creative = self.catalog.creative(row)
                self._slots.append(Slot(row, creative, campaign, ground, *fits, row in self.picks))
                if len(self._slots) == count:
                    return True
        return len(self._slots) >= count

    def _at_cap(self, row: int) -> bool:
        """The slots of this page count toward a member's cap too."""
        campaign = self.market.offer(self._codes[row]).campaign
        if not (campaign.frequency_cap and self.viewer.is_member):
            return False
        here = sum(slot.campaign is campaign for slot in self._slots)
        return self.viewer.views_today.get(campaign.id, 0) + here >= campaign.frequency_cap
