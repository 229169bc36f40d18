"""Finds references to rows that the site doesn't have, since tables may arrive in any order."""

from typing import TYPE_CHECKING, NamedTuple

import sqlalchemy as sa

from wantads.core.batches import in_batches
from wantads.store.site_schema import ads, campaigns, clicks, members, posts, visits
from wantads.store.table_queries import count_rows, id_in_other_case

if TYPE_CHECKING:
    import polars as pl

CLICKS_ON_UNKNOWN_AD = "clicks on an unknown ad"
# A member need not be listed, so any of these columns can make one known.
_MEMBER_IDS = (members.c.id, clicks.c.user, posts.c.author, visits.c.user)
# A label, a column that refers to something, and the columns in which that may be found.
_REFERENCES = (
    (CLICKS_ON_UNKNOWN_AD, clicks.c.ad, (ads.c.id,)),
    ("ads of an unknown campaign", ads.c.campaign, (campaigns.c.id,)),
    ("visits to an unknown member", visits.c.visited, _MEMBER_IDS),
)


class UnknownCampaign(NamedTuple):
    """A campaign's `id` that the site lacks, and a `similar` one in another letter case."""

    id: str
    similar: str | None

    def __str__(self) -> str:
        return f"{self.id!r} (the site has {self.similar!r})" if self.similar else repr(self.id)


def count_dangling(connection: sa.Connection) -> dict[str, int]:
    """Return the number of the site's dangling references under each label that has some."""
    counts = {}
    for label, column, targets in _REFERENCES:
        missing = (~sa.exists().where(ids.table.alias().c[ids.name] == column) for ids in targets)
        if count := count_rows(connection, column.table, column.is_not(None), *missing):
            counts[label] = count
    return counts


def count_dangling_in(connection: sa.Connection, name: str, rows: "pl.DataFrame") -> dict[str, int]:
    """Do the same for just these `rows` of the table `name`, which avoids a scan of the table."""
    counts = {}
    for label, column, targets in _REFERENCES:
        if column.table.name == name and column.name in rows:
            unknown = set(rows[column.name].drop_nulls().unique())
            for ids in targets:
                for batch in in_batches(list(unknown)):
                    known = sa.select(ids).distinct().where(ids.in_(batch))
                    unknown.difference_update(connection.scalars(known))
            if unknown:
                counts[label] = int(rows[column.name].is_in(list(unknown)).sum())
    return counts


def unknown_campaigns(connection: sa.Connection) -> list[UnknownCampaign]:
    """Return up to three campaigns that active ads name and the site lacks."""
    is_unknown = ads.c.campaign.not_in(sa.select(campaigns.c.id)) & ads.c.campaign.is_not(None)
    query = sa.select(ads.c.campaign).distinct().where(is_unknown, ads.c.status == "active")
    ids = connection.scalars(query.limit(3)).all()
    return [UnknownCampaign(key, id_in_other_case(connection, key, campaigns.c.id)) for key in ids]
