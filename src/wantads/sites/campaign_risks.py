"""Finds the campaigns that will deliver less than was sold."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from wantads.auction import pacing
from wantads.auction.campaigns import Campaign, Delivery, split_list
from wantads.core.times import DAY, day_at, now
from wantads.sites.site_storage import SiteStorage
from wantads.store.ledger_entries import load_deliveries
from wantads.store.ledger_sums import load_traffic_pattern, sum_totals
from wantads.store.rule_queries import active_campaigns_have_ads, authors_and_tags

_OVERSOLD = 1.0001  # shares are fractions, and their sum may be rounded up


class _PageKind(NamedTuple):
    """All that targeting knows of a page."""

    author: str = ""
    tags: frozenset[str] = frozenset()


_Views = Counter[tuple[str, str, _PageKind]]  # by day, campaign and kind of page


def campaigns_at_risk(storage: SiteStorage, campaigns: Mapping[str, Campaign]) -> dict[str, str]:
    """Return, by id, why some of these `campaigns` will deliver less than was sold."""
    moment = now()
    zone = storage.settings.time_zone
    today = day_at(moment, zone)
    with storage.database.reading() as connection:
        has_ads = active_campaigns_have_ads(connection)
        active = [campaign for key, campaign in campaigns.items() if key in has_ads]
        sponsors = [c for c in active if c.share and c.start <= moment < (c.end or 2**62)]
        pages = {}
        if any(campaign.authors or campaign.tags for campaign in sponsors):
            for post, author, tags in authors_and_tags(connection):
                pages[post] = _PageKind(author or "", split_list((tags or "").casefold()))
    views: _Views = Counter()
    with storage.ledger.reading() as connection:
        delivered = load_deliveries(connection, today.name)
        traffic = load_traffic_pattern(connection, today, zone)
        if sponsors:
            week = day_at(moment - 6 * DAY, zone), None
            by = ["day", "campaign", "post"] if pages else ["day", "campaign"]
            for group, sums in sum_totals(connection, by, week):
                page = pages.get(group.get("post", ""), _PageKind())
                views[group["day"], group["campaign"], page] += sums["views"]
    sold = _most_sold_together(sponsors, pages.values())
    risks = {}
    for campaign in active:
        key = campaign.id
        recent = _views_after_first_day(views, campaign) if key in sold else (0, 0)
        delivery = delivered.get(key, Delivery())
        if risk := pacing.risk(campaign, delivery, moment, has_ads[key], recent, traffic):
            risks[key] = risk
        elif sold.get(key, 0) > _OVERSOLD:
            risks[key] = f"The shares that were sold add up to {sold[key]:.0%}."
    return risks


def _most_sold_together(
    sponsors: Sequence[Campaign], pages: Iterable[_PageKind]
) -> dict[str, float]:
    """Return, for each sponsor, the largest sum of shares on a page that it targets."""
    kinds = {_PageKind(), *pages}
    for campaign in sponsors:  # what was sold may have no post yet
        kinds.update(_PageKind(author=author) for author in campaign.authors)
        kinds.update(_PageKind(tags=frozenset([tag])) for tag in campaign.tags)
    most = {campaign.id: 0.0 for campaign in sponsors}
    for kind in kinds:
        rivals = [campaign for campaign in sponsors if campaign.targets(*kind)]
        total = sum(campaign.share or 0 for campaign in rivals)
        for campaign in rivals:
            most[campaign.id] = max(most[campaign.id], total)
    return most


def _views_after_first_day(views: _Views, campaign: Campaign) -> tuple[int, int]:
    """Return the campaign's views, and all on its pages, without its first and partial day."""
    first_day = min((day for day, key, _ in views if key == campaign.id), default="")
    own = everyones = 0
    for (day, key, page), count in views.items():
        if day > first_day and campaign.targets(*page):
            everyones += count
            if key == campaign.id:
                own += count
    return own, everyones
