"""The one list of rules that an ad must pass to be shown, however well it fits or pays.

`match`, `decide` and "why not" all apply this list. To add a rule, write a function that returns
a `Refusal` or None, give its kind a wording in ``refusals.py``, and put it in `RULES`.
"""

from collections.abc import Callable, Sequence

from wantads.auction.ad_request import AdRequest
from wantads.auction.market import Market
from wantads.auction.page_holds import OPEN_BY_CHOICE
from wantads.auction.refusals import AdRefusal, CampaignRefusal, Refusal
from wantads.matching.index.inventory import Creative
from wantads.matching.keywords import find_keyword

Rule = Callable[[Creative, "Eligibility"], Refusal | None]


def campaign_is_active(creative: Creative, view: "Eligibility") -> Refusal | None:
    """Refuse an ad whose campaign the publisher has paused or retired."""
    kind = view.market.offer(creative.ad.campaign).refusal
    if kind in (CampaignRefusal.CAMPAIGN_PAUSED, CampaignRefusal.CAMPAIGN_RETIRED):
        return campaign_can_deliver(creative, view)
    return None


def campaign_can_deliver(creative: Creative, view: "Eligibility") -> Refusal | None:
    """Refuse an ad whose campaign is unknown, outside its dates, spent or ahead of its pace."""
    kind = view.market.offer(creative.ad.campaign).refusal
    return Refusal(kind, {"campaign": creative.ad.campaign}) if kind else None


def page_is_targeted(creative: Creative, view: "Eligibility") -> Refusal | None:
    """Refuse an ad whose campaign was sold for other authors or tags."""
    campaign = view.market.offer(creative.ad.campaign).campaign
    if campaign.targets(view.page.author, view.page.tags):
        return None
    return Refusal(CampaignRefusal.NOT_TARGETED, {"campaign": campaign.id})


def under_frequency_cap(creative: Creative, view: "Eligibility") -> Refusal | None:
    """Refuse an ad whose campaign a member has seen enough today, counting this page's slots."""
    campaign = view.market.offer(creative.ad.campaign).campaign
    if campaign.frequency_cap and view.viewer.is_member:
        on_this_page = sum(shown.ad.campaign == campaign.id for shown in view.shown)
        if view.viewer.views_today.get(campaign.id, 0) + on_this_page >= campaign.frequency_cap:
            return Refusal(CampaignRefusal.FREQUENCY_CAP, {"campaign": campaign.id})
    return None


def ad_can_be_served(creative: Creative, view: "Eligibility") -> Refusal | None:
    """Refuse an ad that has just been stopped, or that leads nowhere."""
    if status := view.market.stopped_ads.get(creative.ad.id):
        return Refusal(AdRefusal.AD_STOPPED, {"status": status})
    return None if creative.ad.url else Refusal(AdRefusal.NO_URL)


def passes_the_guard(creative: Creative, view: "Eligibility") -> Refusal | None:
    """Refuse an ad on a page that is held back, unless it was allowed for each of the reasons."""
    for hold in view.page.holds:
        if hold in OPEN_BY_CHOICE:
            campaign = view.market.offer(creative.ad.campaign).campaign
            passes = OPEN_BY_CHOICE[hold] in campaign.allow_classes
        else:
            passes = creative.ad.sensitive_ok and hold is not AdRefusal.HATE_PAGE
        if not passes:
            return Refusal(hold)
    return None


def can_be_read(creative: Creative, view: "Eligibility") -> Refusal | None:
    """Refuse an ad in another language than the page's, but for the exceptions in `Reach`."""
    page = view.page
    if page.open_ads is None or page.open_ads.readable[creative.row]:
        return None
    facts = {"language": creative.language, "page_language": page.language}
    return Refusal(AdRefusal.OTHER_LANGUAGE, facts)


def not_ruled_out(creative: Creative, view: "Eligibility") -> Refusal | None:
    """Refuse an ad for something that the page's author has ruled out, unless that was lifted."""
    page = view.page
    if page.lifted is not None and page.lifted[creative.row]:
        return None
    if creative.row in page.ruled_out:
        return Refusal(AdRefusal.RULED_OUT)
    if not page.avoids or creative.row in page.candidates or creative.row in page.left_off:
        return None  # the relevance model has weighed the avoids for the ads that it scored
    avoid = page.avoids.covering(creative.vector)
    return Refusal(AdRefusal.AVOIDED, {"avoid": avoid}) if avoid else None


def no_negative_keyword(creative: Creative, view: "Eligibility") -> Refusal | None:
    """Refuse an ad if one of its negative keywords is on the page."""
    keyword = find_keyword(creative.ad.negative_keywords, view.page.words, view.page.language)
    return Refusal(AdRefusal.NEGATIVE_KEYWORD, {"keyword": keyword}) if keyword else None


def not_blocked(creative: Creative, view: "Eligibility") -> Refusal | None:
    """Refuse an ad that is blocked on the site, on the author's pages or on the post."""
    campaign = view.market.offer(creative.ad.campaign).campaign
    block = view.market.rules.block_on(view.page.post, view.page.author, creative.ad, campaign)
    return Refusal(AdRefusal.BLOCKED, {"block": str(block)}) if block else None


def not_a_duplicate(creative: Creative, view: "Eligibility") -> Refusal | None:
    """Refuse an ad that repeats one which the page already shows."""
    for shown in view.shown:
        if creative.repeats(shown):
            return Refusal(AdRefusal.NEAR_DUPLICATE, {"ad": shown.ad.id})
    return None


RULES: tuple[Rule, ...] = (
    campaign_is_active,
    campaign_can_deliver,
    page_is_targeted,
    under_frequency_cap,
    ad_can_be_served,
    passes_the_guard,
    can_be_read,
    not_ruled_out,
    no_negative_keyword,
    not_blocked,
    not_a_duplicate,
)
# `match` shows what suits a page and delivers nothing, so it has no use for dates, money or urls.
MATCH_RULES = tuple(rule for rule in RULES if rule not in (campaign_can_deliver, ad_can_be_served))


class Eligibility:
    """Applies the `rules` to ads, for one `request` in a `market`.

    Attributes:
        shown: The ads that the page has been given so far. The caller adds to it.
    """

    def __init__(self, request: AdRequest, market: Market, rules: Sequence[Rule] = RULES) -> None:
        self.page = request.page
        self.viewer = request.viewer
        self.market = market
        self.shown: list[Creative] = []
        self._rules = rules

    def refusal(self, creative: Creative) -> Refusal | None:
        """Return the refusal of the first rule that the ad fails, or None if it may be shown."""
        for rule in self._rules:
            if refusal := rule(creative, self):
                return refusal
        return None
