"""Whether a campaign may run just now, and whether it will deliver what was sold."""

from wantads.auction.campaigns import Campaign, Delivery
from wantads.auction.refusals import CampaignRefusal
from wantads.core.times import DAY, Day

# The pace aims to finish a little early, since traffic may be thin in the last hours.
_FINISH = 0.97
_ON_COURSE = 0.9
_VIEWS_TO_TELL = 200


def due_share(start: int, end: int, now: int) -> float:
    """Return the part of an even delivery from `start` to `end` that is due by `now`."""
    return min(max((now - start) / max(_FINISH * (end - start), 1), 0.0), 1.0)


def refusal(campaign: Campaign, delivery: Delivery, now: int, day: Day) -> CampaignRefusal | None:
    """Return why a campaign may not run `now`, or None if it may.

    This is advisory, since other workers spend too. The ledger has the last word on a budget.
    """
    if campaign.status == "paused":
        return CampaignRefusal.CAMPAIGN_PAUSED
    if campaign.status == "retired":
        return CampaignRefusal.CAMPAIGN_RETIRED
    if not campaign.pricing:
        return CampaignRefusal.NO_PRICING
    if now < campaign.start:
        return CampaignRefusal.NOT_STARTED
    if campaign.end is not None and now >= campaign.end:
        return CampaignRefusal.ENDED
    if campaign.view_goal and delivery.views >= campaign.view_goal:
        return CampaignRefusal.GOAL_REACHED
    if campaign.view_goal and goal_lag(campaign, delivery, now) < 0:
        return CampaignRefusal.AHEAD_OF_GOAL
    return _budget_refusal(campaign, delivery, now, day) if campaign.unit_price else None


def _budget_refusal(
    campaign: Campaign, delivery: Delivery, now: int, day: Day
) -> CampaignRefusal | None:
    budget, daily, end = campaign.budget, campaign.daily_budget, campaign.end
    if budget and not delivery.spend and budget < campaign.unit_price:
        return CampaignRefusal.BUDGET_BELOW_PRICE
    if budget is not None and delivery.spend + campaign.unit_price > budget:
        return CampaignRefusal.BUDGET_SPENT
    if daily is not None and delivery.spend_today + campaign.unit_price > daily:
        return CampaignRefusal.DAILY_BUDGET_SPENT
    if budget and end is not None and delivery.spend > budget * due_share(campaign.start, end, now):
        return CampaignRefusal.AHEAD_OF_BUDGET
    due_today = due_share(max(day.start, campaign.start), min(day.end, end or day.end), now)
    if daily and delivery.spend_today > daily * due_today:
        return CampaignRefusal.AHEAD_OF_DAILY_BUDGET
    return None


def goal_lag(campaign: Campaign, delivery: Delivery, now: int) -> float:
    """Return the part of its view goal by which a campaign is behind. With no end, all is due."""
    due = 1.0 if campaign.end is None else due_share(campaign.start, campaign.end, now)
    return due - delivery.views / (campaign.view_goal or 1)


def fee_due(campaign: Campaign, views: int, now: int) -> int:
    """Return how much of a flat fee is earned: by `views` if there is a goal, or else by time."""
    if campaign.view_goal:
        return campaign.price * min(views, campaign.view_goal) // campaign.view_goal
    if campaign.end is not None:
        return int(campaign.price * due_share(campaign.start, campaign.end, now))
    return campaign.price


def risk(
    campaign: Campaign, delivery: Delivery, now: int, ads: int, recent_views: tuple[int, int]
) -> str | None:
    """Return why a campaign with so many `ads` will fall short, or None if it is on course.

    `recent_views` are its own and the whole site's.
    """
    goal, end = campaign.view_goal, campaign.end
    if campaign.status != "active" or (end is not None and now >= end):
        return None
    if goal and delivery.views >= goal:
        return None
    if not campaign.pricing:
        return "It has a price, but no pricing (cpc, cpm or flat)."
    if campaign.pricing in ("cpc", "cpm") and not campaign.price:
        return "It has no price, so it runs for free."
    if not ads:
        return "It has no active ad with a url."
    if goal and campaign.pricing == "cpm" and campaign.budget is not None:
        affordable = campaign.budget // max(campaign.unit_price, 1)
        if affordable < goal:
            return f"Its budget pays for only {affordable:,} of its {goal:,} views."
    own, everyones = recent_views
    wanted = _ON_COURSE * (campaign.share or 0) * everyones
    if wanted >= _VIEWS_TO_TELL and own < wanted:
        return f"It gets {own / everyones:.0%} of the views, and was sold {campaign.share:.0%}."
    return None if end is None else _shortfall(campaign, delivery, now, end)


def _shortfall(campaign: Campaign, delivery: Delivery, now: int, end: int) -> str | None:
    flight, elapsed = end - campaign.start, now - campaign.start
    if elapsed < max(min(DAY, flight / 10), 1):
        return None
    if campaign.view_goal:
        done, what = delivery.views / campaign.view_goal, "view goal"
    elif campaign.budget and campaign.unit_price:
        done, what = delivery.spend / campaign.budget, "budget"
    else:
        return None
    projected = done * flight / elapsed
    if projected < _ON_COURSE:
        return f"At its rate so far it will reach {projected:.0%} of its {what}."
    return None
