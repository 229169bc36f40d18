"""Keeps what campaigns and ads used to be, because fees and links outlast an edit."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile

import sqlalchemy as sa

from wantads.auction.billing import url_digest
from wantads.auction.campaigns import Campaign, Terms
from wantads.store.bulk_statements import insert_rows
from wantads.store.site_schema import campaign_history, campaigns, former_urls


def record_terms(connection: sa.Connection, stamp: int) -> None:
    """Add to the history the terms of the campaigns that were changed under `stamp`."""
    changed = connection.execute(campaigns.select().filter_by(changed=stamp)).mappings()
    rows = [(row["id"], *Terms.of(Campaign.of(row), stamp)) for row in changed]
    insert_rows(connection, campaign_history, rows)


def load_terms(connection: sa.Connection, ids: Collection[str]) -> dict[str, list[Terms]]:
    """Return the history of each campaign in `ids`, the oldest terms first."""
    query = campaign_history.select().where(campaign_history.c.campaign.in_(ids))
    histories = defaultdict(list)
    for campaign, *terms in connection.execute(query.order_by(campaign_history.c.time)):
        histories[campaign].append(Terms(*terms))
    return histories


def ever_flat(connection: sa.Connection) -> list[str]:
    """Return the ids of the campaigns that have had a flat fee and an end."""
    query = sa.select(campaign_history.c.campaign).distinct().filter_by(pricing="flat")
    return list(connection.scalars(query.where(campaign_history.c.end.is_not(None))))


def stopped_since(connection: sa.Connection, some: Iterable[Campaign]) -> dict[str, int]:
    """Return, for those of `some` campaigns that are paused or retired, since when that is so."""
    stopped = [campaign.id for campaign in some if campaign.status != "active"]
    if not stopped:
        return {}
    times: dict[str, int] = {}
    for campaign, history in load_terms(connection, stopped).items():
        for terms in takewhile(lambda terms: terms.status != "active", reversed(history)):
            times[campaign] = terms.time
    return times


def record_former_urls(connection: sa.Connection, urls: Iterable[str]) -> None:
    """Keep `urls` that ads no longer have, for the links that were made while they did."""
    insert_rows(connection, former_urls, {url_digest(url): url for url in urls}.items(), "NOTHING")


def former_url(connection: sa.Connection, digest: int) -> str | None:
    """Return the former url that has this `digest`, or None."""
    url: str | None = connection.scalar(sa.select(former_urls.c.url).filter_by(digest=digest))
    return url
