"""Gathers from a site what a click model may learn from, and nothing that it may not."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import sqlalchemy as sa

from wantads.core.arrays import Mask, Rows
from wantads.core.errors import InputError
from wantads.core.settings import Settings
from wantads.core.times import UNDATED
from wantads.matching.index.ad_columns import Ad
from wantads.recommending.click_log import ClickLog, Events
from wantads.recommending.sparse_matrix import SparseMatrix
from wantads.sites.member_features import embed_texts, member_traits
from wantads.sites.member_profiles import load_members
from wantads.sites.served_events import events_frame
from wantads.store import site_schema
from wantads.store.database import Database, latest_stamp
from wantads.store.index_cache import IndexCache
from wantads.store.table_queries import query_frame, table_frame


@dataclass(frozen=True)
class SiteLog:
    log: ClickLog
    members: list[str]
    ads: list[Ad]
    active: Mask
    new: Rows  # unclicked ads that arrived after the clicks did
    clicked: SparseMatrix
    stamp: int


def site_log(
    connection: sa.Connection, ledger: Database | None, settings: Settings, cache: IndexCache
) -> SiteLog:
    clicks = events_frame(connection, ledger, "clicks", settings)
    # On the click paper's site, an author's picks were the clicks (section II).
    picked = table_frame(connection, "picks", ["author", "ad", "time"])
    clicks = pl.concat([clicks, picked.rename({"author": "user"})])
    visits = events_frame(connection, ledger, "visits", settings)
    listed = query_frame(connection, site_schema.ads.select().order_by(site_schema.ads.c.id))
    unlisted = sorted(set(clicks["ad"].unique()) - set(listed["id"]))
    ads = [*map(Ad.of, listed.iter_rows(named=True)), *(Ad(key, "") for key in unlisted)]
    if not ads:
        raise InputError(
            "The site has no ads and no clicks. Add some with: wantads import ads FILE"
        )
    known = load_members(connection, settings)
    authors = connection.scalars(
        sa.select(site_schema.posts.c.author)
        .distinct()
        .where(site_schema.posts.c.author.is_not(None))
    )
    members = sorted(
        {
            *clicks["user"].unique(),
            *visits["user"].unique(),
            *visits["visited"].unique(),
            *known.listed,
            *authors,
        }
    )
    ad_ids, row_of = [ad.id for ad in ads], {key: row for row, key in enumerate(members)}
    click_events, visit_events = (
        _events(clicks, "ad", members, ad_ids),
        _events(visits, "visited", members, members),
    )
    willing = np.array([known.has_profile(key) for key in members], bool)
    ordinary = np.array([not ad.sensitive_ok for ad in ads])
    log = ClickLog(
        len(members),
        [ad.text for ad in ads],
        embed_texts([ad.gist for ad in ads], cache),
        click_events.where(willing[click_events.members] & ordinary[click_events.targets]),
        visit_events.where(
            willing[visit_events.members]
            & willing[visit_events.targets]
            & (visit_events.members != visit_events.targets)
            & (visit_events.counts > 0)
        ),
        lambda at: {row_of[key]: person for key, person in member_traits(known, cache, at).items()},
    )
    clicked = SparseMatrix.of_entries(
        *click_events[:2], click_events.counts, (len(members), len(ads))
    )
    # An ad that is clicked but not listed can be recommended only while no ad is listed.
    active = np.concatenate(
        [(listed["status"] == "active").to_numpy(), np.full(len(unlisted), listed.is_empty())]
    )
    added = listed["added"].to_numpy()
    arrived_later = added > max(latest_stamp(connection, "clicks"), added.min(initial=2**62))
    new = np.flatnonzero(
        arrived_later & (clicked.column_sums()[: len(added)] == 0) & bool(len(log.clicks.values))
    )
    return SiteLog(log, members, ads, active, new, clicked, latest_stamp(connection))


def rows_among(named: pl.Series, ids: list[str]) -> Rows:
    return named.cast(pl.Enum(ids)).to_physical().to_numpy().astype(np.int64)


def _events(frame: pl.DataFrame, target: str, members: list[str], targets: list[str]) -> Events:
    counts = frame["count"].to_numpy() if "count" in frame else np.ones(len(frame), np.float32)
    return Events(
        rows_among(frame["user"], members),
        rows_among(frame[target], targets),
        frame["time"].fill_null(UNDATED).to_numpy(),
        counts,
    )
