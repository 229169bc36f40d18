"""Gathers what the click study needs from a site, or from a folder of tables."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import sqlalchemy as sa

from wantads.engine.cache import Cache, default_folder
from wantads.filtering.log import Events, Log
from wantads.foundation.arrays import Mask, Rows
from wantads.foundation.errors import InputError
from wantads.foundation.files import PathLike, suffix_of
from wantads.foundation.settings import Settings
from wantads.foundation.times import UNDATED
from wantads.sites.click_log import SiteLog, site_log
from wantads.sites.home import Home
from wantads.sites.importing import import_rows
from wantads.store import events, schema
from wantads.store.catalogue import count, frame_of
from wantads.store.database import Database
from wantads.tables.pages import TABLE_SUFFIXES, table_in
from wantads.tables.reader import clean_rows
from wantads.tables.schemas import CLICKS, VIEWS, schema_named
from wantads.tables.sources import Source
from wantads.text.encoder import encoder_from

_VIEWS_TESTED = 2_000_000
_NOTHING = Events(*np.empty((4, 0), np.int64))
_NO_LOG = Log(0, [], np.empty((0, 0), np.float32), _NOTHING, _NOTHING, lambda _: {})


@dataclass(frozen=True)
class Gathered:
    log: Log
    members: list[str]
    ads: list[str]
    joined: Rows
    later: Mask | None
    views: pl.DataFrame | None


def from_site(home: Home, views: Source | None) -> Gathered:
    with home.ledger.reading() as connection:
        served = frame_of(connection, events.latest_views(_VIEWS_TESTED)).reverse()
    shown = served if views is None else clean_rows(views, VIEWS)
    return _gathered(home.database, home.ledger, home.settings, home.cache, None, shown)


def from_folder(folder: Path, views: Source | None, encoder: PathLike | None) -> Gathered:
    names = ("ads", "members", "posts", "visits", "clicks")
    files = {name: path for name in names if (path := table_in(folder, name))}
    views = table_in(folder, "views") if views is None else views
    shown = clean_rows(views, VIEWS) if views is not None else None
    if shown is None and "clicks" not in files:
        shown = _any_views_in(folder)
    scratch, later = Database(None), table_in(folder, "later-clicks")
    for name, path in files.items():
        import_rows(scratch, name, clean_rows(path, schema_named(name)))
    if shown is not None and "clicks" not in files and "user" in shown:
        kept = [name for name in CLICKS.names if name in shown]
        import_rows(scratch, "clicks", shown.filter("clicked").drop_nulls("user").select(kept))
    earlier = None
    if later:
        with scratch.reading() as connection:
            earlier = frame_of(
                connection, sa.select(schema.clicks.c.user, schema.clicks.c.ad).distinct()
            )
        import_rows(scratch, "clicks", clean_rows(later, CLICKS))
    cache = Cache(default_folder(), encoder_from(encoder))
    return _gathered(scratch, None, Settings(), cache, earlier, shown)


def _any_views_in(folder: Path) -> pl.DataFrame:
    """A log of impressions may go by any name."""
    found = {}
    for path in sorted(path for path in folder.iterdir() if suffix_of(path) in TABLE_SUFFIXES):
        with suppress(InputError):
            found[path.name] = clean_rows(path, VIEWS)
    if len(found) > 1:
        raise InputError(f"{folder} has views in {' and '.join(found)}. Choose one with --views.")
    if not found:
        raise InputError(
            f"{folder} is no site, and has no table named clicks (with the columns user and ad) or "
            "views (with ad and clicked)."
        )
    return found.popitem()[1]


def _gathered(
    database: Database,
    ledger: Database | None,
    settings: Settings,
    cache: Cache,
    earlier: pl.DataFrame | None,
    views: pl.DataFrame | None,
) -> Gathered:
    with database.reading() as connection:
        if not (count(connection, schema.ads) or count(connection, schema.clicks)):
            return Gathered(_NO_LOG, [], [], np.empty(0, np.int64), None, views)
        found = site_log(connection, ledger, settings, cache)
        dates = dict(
            connection.execute(sa.select(schema.members.c.id, schema.members.c.joined)).all()
        )
    joined = np.array([dates.get(key) or UNDATED for key in found.members], np.int64)
    later = None if earlier is None else ~_among(found, earlier)
    return Gathered(found.log, found.members, [ad.id for ad in found.ads], joined, later, views)


def _among(found: SiteLog, pairs: pl.DataFrame) -> Mask:
    members, ads = (
        pairs[name].cast(pl.Enum(ids)).to_physical().to_numpy().astype(np.int64)
        for name, ids in (("user", found.members), ("ad", [ad.id for ad in found.ads]))
    )
    clicks, width = found.log.click_events, len(found.ads)
    return np.isin(clicks.members * width + clicks.targets, members * width + ads)
