"""Finds the stored ad that an imported row means, since two advertisers may use the same id.

The first ad to arrive keeps the id. A later one gets its campaign's id as a prefix, and the table
`ad_sources` remembers that for the next import.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import polars as pl
import sqlalchemy as sa

from wantads.core.batches import IDS_A_QUERY, in_batches
from wantads.store.bulk_statements import insert_rows, replace_row
from wantads.store.row_status import Origin
from wantads.store.site_schema import ad_sources, ads

_NO_CAMPAIGN = ""
_LONGEST_STEM = 490  # an id has up to 500 characters, and may need a number at its end
_IS_TAKEN = sa.select(
    sa.exists().where(ads.c.id == sa.bindparam("key"))
    | sa.exists().where(ad_sources.c.ad == sa.bindparam("key"))
)


class _Ad(NamedTuple):
    """What tells one ad from another. A missing value is an empty string."""

    id: str
    campaign: str
    title: str
    url: str

    @property
    def host(self) -> str:
        return (urlsplit(self.url).hostname or "").removeprefix("www.")

    def resembles(self, other: "_Ad") -> bool:
        if self.url and other.url:
            return self.url == other.url or (self.title, self.host) == (other.title, other.host)
        return self.title == other.title

    def is_unrelated_to(self, other: "_Ad") -> bool:
        return (
            bool(self.url and other.url) and self.host != other.host and self.title != other.title
        )


@dataclass(frozen=True)
class AdImport:
    """The circumstances of one import of ads.

    Attributes:
        connection: The import's transaction.
        origin: Where the rows come from.
        into_campaign: Whether the import was given one campaign for all of its rows.
        given_ids: The ids of all of its rows.
    """

    connection: sa.Connection
    origin: Origin
    into_campaign: bool
    given_ids: Collection[str]

    def with_site_ids(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Return `rows` with the ids that the site has for them, and remember any new ones."""
        cells = (
            rows[name].fill_null("") if name in rows else [""] * len(rows) for name in _Ad._fields
        )
        ids, campaigns = [], []
        for batch in in_batches(map(_Ad, *cells), IDS_A_QUERY):
            sources = _load_sources(self.connection, [row.id for row in batch])
            stored = _load_ads(self.connection, [row.id for row in batch])
            known = (key for by_campaign in sources.values() for key in by_campaign.values())
            stored |= _load_ads(self.connection, known)
            for row in batch:
                ad = self._identify(row, stored, sources.get(row.id, {}))
                ids.append(ad.id)
                campaigns.append(ad.campaign or None)
        rows = rows.with_columns(id=pl.Series(ids, dtype=pl.String))
        if "campaign" in rows:
            rows = rows.with_columns(campaign=pl.Series(campaigns, dtype=pl.String))
        return rows

    def _identify(self, row: _Ad, stored: Mapping[str, _Ad], sources: Mapping[str, str]) -> _Ad:
        """`sources` holds, by campaign, the ads that were imported under the row's id."""
        holder = stored.get(row.id)
        if holder is None:
            return row
        own = stored.get(sources.get(row.campaign, ""))
        if own and self._means_own_ad(row, own, holder):
            # A person may have moved the ad since, and its feed doesn't move it back.
            campaign = own.campaign if self.origin is Origin.FEED else row.campaign
            return row._replace(id=own.id, campaign=campaign)
        if self._means_holder(row, holder, sources):
            return row
        new_id = self._free_id(row)
        replace_row(self.connection, ad_sources, given_id=row.id, campaign=row.campaign, ad=new_id)
        return row._replace(id=new_id)

    def _means_own_ad(self, row: _Ad, own: _Ad, holder: _Ad) -> bool:
        if own.id == holder.id:
            return True
        if own.id in self.given_ids:  # the rows have the site's own ids, as an export does
            return False
        if self.origin is Origin.FEED:
            return True
        return bool(row.campaign) and (row.resembles(own) or not row.resembles(holder))

    def _means_holder(self, row: _Ad, holder: _Ad, sources: Mapping[str, str]) -> bool:
        is_feed = self.origin is Origin.FEED
        if row.campaign == holder.campaign:
            came_from = {campaign for campaign, key in sources.items() if key == holder.id}
            return not (is_feed and came_from - {_NO_CAMPAIGN} and row.is_unrelated_to(holder))
        if not row.campaign:
            return not (is_feed and row.is_unrelated_to(holder))
        if self.into_campaign and holder.campaign:
            return False  # one sheet may run in several campaigns
        return row.resembles(holder)

    def _free_id(self, row: _Ad) -> str:
        stem = key = f"{row.campaign or 'house'}:{row.id}"[:_LONGEST_STEM]
        numbers = count(2)
        while key in self.given_ids or self.connection.scalar(_IS_TAKEN, {"key": key}):
            key = f"{stem}:{next(numbers)}"
        return key


def site_id(connection: sa.Connection, given_id: str, campaign: str | None) -> str:
    """Return the site's id for the ad that the imports of `campaign` call `given_id`."""
    sources = _load_sources(connection, [given_id]).get(given_id, {})
    return sources.get(campaign or _NO_CAMPAIGN, given_id)


def record_moves(connection: sa.Connection, moved: Iterable[Mapping[str, Any]]) -> None:
    """Remember the campaigns that a person `moved` these ads out of, for their feeds' sake."""
    rows = ((ad["id"], ad["campaign"] or _NO_CAMPAIGN, ad["id"]) for ad in moved)
    insert_rows(connection, ad_sources, rows, "NOTHING")


def _load_sources(connection: sa.Connection, given_ids: list[str]) -> dict[str, dict[str, str]]:
    sources: dict[str, dict[str, str]] = {}
    query = ad_sources.select().where(ad_sources.c.given_id.in_(given_ids))
    for given_id, campaign, ad in connection.execute(query):
        sources.setdefault(given_id, {})[campaign] = ad
    return sources


def _load_ads(connection: sa.Connection, ids: Iterable[str]) -> dict[str, _Ad]:
    query = sa.select(*(sa.func.coalesce(column, "") for column in ads.c[_Ad._fields]))
    return {
        row[0]: _Ad._make(row)
        for batch in in_batches(ids, IDS_A_QUERY)
        for row in connection.execute(query.where(ads.c.id.in_(batch)))
    }
