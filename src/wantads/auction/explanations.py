"""Why an ad was shown or was not: in full for the publisher, and in brief for the viewer."""

import math
from dataclasses import dataclass

from wantads.auction.allocation import Auction, Slot
from wantads.core.money import format_money
from wantads.matching.candidates import describe_match
from wantads.recommending.rankers.score_blend import SIGNALS
from wantads.recommending.serving_model import WISHES

_SIGNALS = list(SIGNALS.values())
_GROUNDS = {
    "promised": "Its campaign was sold a share of the views or a view goal.",
    "picked": "The author picked it.",
    "relevant": "Of the relevant ads that could run, it was next by expected revenue.",
    "explored": "It is relevant, and was given the slot to learn its click rate.",
    "filler": "It is a house ad, and no relevant ad was left.",
    "random": "An experiment drew it at random.",
}


@dataclass(frozen=True)
class Explanation:
    ground: str
    reason: str
    campaign: str
    page_fit: float
    viewer_fit: float
    click_chance: float
    revenue_per_thousand: str  # expected, of a thousand such views


def public_why(auction: Auction, slot: Slot) -> str:
    """Anyone can ask the tag about any url, so this quotes no post and names no member."""
    if slot.viewer_fit and slot.viewer_fit >= slot.page_fit:
        if auction.viewer.fits[slot.row][1] == WISHES:
            return "Chosen from your interests and posts on this site."
        return "Chosen from the ads you have clicked, and from what members like you click."
    if slot.ground == "promised":
        return "This advertiser sponsors the site."
    if slot.ground == "picked":
        return "Picked by the author of this page."
    if slot.page_fit:
        return "Chosen to suit this page."
    return "Not chosen for this page or for you."


def explanation(auction: Auction, slot: Slot, position: int) -> Explanation:
    reasons = [_GROUNDS[slot.ground]]
    if slot.ground == "relevant" and slot.campaign.pricing == "house":
        reasons = [
            "No paid ad was left, and of the house ads it was next by its chance of a click."
        ]
    if choice := auction.choices.get(slot.row):
        lasting = choice.level == "profile" and not choice.target
        reasons.append(
            f"Page: {'it suits the author’s profile' if lasting else describe_match(choice)}."
        )
    if own := auction.viewer.fits.get(slot.row):
        reasons.append(f"Viewer: {_SIGNALS[own[1]].why}.")
    chance, revenue = _worth(auction, slot.row, position)
    fits = round(slot.page_fit, 3), round(slot.viewer_fit, 3)
    return Explanation(slot.ground, " ".join(reasons), slot.campaign.id, *fits, chance, revenue)


def why_not(auction: Auction, slots: list[Slot], ad: str) -> str:
    row = auction.catalog.ids.row(ad)
    if any(slot.row == row for slot in slots):
        return "It was shown."
    if row < 0:
        return "The site has no active ad with this id."
    if refusal := auction.refusal(row):
        return refusal
    ranked = auction.ranked()
    if not auction.market.offer(auction.catalog.campaign_of[row]).competes:
        return "Its campaign gets a set share or number of views, and this one went elsewhere."
    if row not in ranked and row not in auction.picks:
        return "It is below the relevance floor for this page and viewer."
    if twin := auction.twin_of(row):
        return f"It is too like {twin.creative.ad.id!r}, which was shown."
    chance, revenue = _worth(auction, row, 0)
    return (
        f"Other ads took the slots. It could have run, with a {chance:.3%} chance of a click "
        f"and {revenue} expected from a thousand views."
    )


def _worth(auction: Auction, row: int, position: int) -> tuple[float, str]:
    chance = 1 / (1 + math.exp(-auction.logit(row, position)))
    offer = auction.market.offer(auction.catalog.campaign_of[row])
    revenue = round(1000 * (offer.per_view + offer.per_click * chance), -2)
    return round(chance, 6), format_money(int(revenue))
