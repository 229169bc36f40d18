"""Gathers what the click study needs from a site, a folder of tables, or tables in hand."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
import sqlalchemy as sa

from wantads.core.arrays import Mask, Rows
from wantads.core.errors import InputError
from wantads.core.files import PathLike, suffix_of
from wantads.core.settings import Settings
from wantads.core.times import UNDATED
from wantads.recommending.click_log import ClickLog, Events
from wantads.sites.imports import import_rows
from wantads.sites.site_storage import SiteStorage
from wantads.sites.training_data import SiteLog, rows_among, site_log
from wantads.store import ledger_events, site_schema
from wantads.store.database import Database
from wantads.store.index_cache import IndexCache, default_cache_folder
from wantads.store.table_queries import count_rows, query_frame
from wantads.tables.grid import LINE
from wantads.tables.page_sources import table_in
from wantads.tables.read_options import ReadOptions
from wantads.tables.suffixes import TABLE_SUFFIXES
from wantads.tables.table_reader import read_table
from wantads.tables.table_schemas import CLICKS, SCHEMAS, VIEWS
from wantads.tables.table_sources import Source
from wantads.text.encoder import shared_encoder

LATER = "later-clicks"
_TABLES = {name: SCHEMAS[name] for name in ("ads", "members", "posts", "visits", "clicks")}
_LAYOUTS = _TABLES | {LATER: CLICKS, "views": VIEWS}
_Read = tuple[pl.DataFrame, str]  # a table's rows, and a note on them or ""
_VIEWS_TESTED = 2_000_000
_NOTHING = Events(*np.empty((4, 0), np.int64))
_NO_LOG = ClickLog(0, [], np.empty((0, 0), np.float32), _NOTHING, _NOTHING, lambda _: {})


@dataclass(frozen=True)
class Gathered:
    log: ClickLog
    members: list[str]
    ads: list[str]
    joined: Rows
    later: Mask | None = None
    views: pl.DataFrame | None = None
    notes: tuple[str, ...] = ()  # on what was not used


def from_site(storage: SiteStorage, views: Source | None, options: ReadOptions) -> Gathered:
    with storage.ledger.reading() as connection:
        shown = query_frame(connection, ledger_events.latest_views(_VIEWS_TESTED)).reverse()
    if views is not None:
        shown, _ = _read("views", views, options)
    return replace(
        _gathered(storage.database, storage.ledger, storage.settings, storage.cache), views=shown
    )


def from_folder(
    folder: Path,
    views: Source | None = None,
    options: ReadOptions | None = None,
    encoder: PathLike | None = None,
) -> Gathered:
    options = options or ReadOptions()
    found = {name: path for name in _LAYOUTS if (path := table_in(folder, name))}
    files = [path for path in sorted(folder.iterdir()) if suffix_of(path) in TABLE_SUFFIXES]
    if views is None and found.keys().isdisjoint(("clicks", "views")):
        views, shown = _any_views(folder, files, options)
        read = _read_all(found, None, options) | {"views": shown}
    else:
        read = _read_all(found, views, options)
    gathered = _from_read(read, encoder)
    unused = [path.name for path in files if path not in found.values() and str(path) != str(views)]
    note = f"Not used: {', '.join(unused[:10])}. The tables' names are {', '.join(_LAYOUTS)}."
    return replace(gathered, notes=(*[note] * bool(unused), *gathered.notes))


def from_tables(
    sources: Mapping[str, Source],
    views: Source | None,
    options: ReadOptions,
    encoder: PathLike | None,
) -> Gathered:
    return _from_read(_read_all(sources, views, options), encoder)


def _read_all(
    sources: Mapping[str, Source], views: Source | None, options: ReadOptions
) -> dict[str, _Read]:
    named = {name.replace("_", "-"): source for name, source in sources.items()}
    if views is not None:
        named["views"] = views
    if unknown := set(named) - set(_LAYOUTS):
        raise InputError(f"There is no table {min(unknown)!r}. Choose from: {', '.join(_LAYOUTS)}.")
    return {name: _read(name, source, options) for name, source in named.items()}


def _from_read(read: Mapping[str, _Read], encoder: PathLike | None) -> Gathered:
    tables, scratch = {name: rows for name, (rows, _) in read.items()}, Database(None)
    shown, earlier = tables.get("views"), None
    if shown is not None and "clicks" not in tables and "user" in shown:
        kept = [name for name in CLICKS.names if name in shown]
        tables["clicks"] = shown.filter("clicked").drop_nulls("user").select(kept)
    for name in (name for name in _TABLES if name in tables):
        import_rows(scratch, name, tables[name])
    if LATER in tables:
        with scratch.reading() as connection:
            earlier = query_frame(
                connection, sa.select(*site_schema.clicks.c["user", "ad"]).distinct()
            )
        import_rows(scratch, "clicks", tables[LATER])
    found = _gathered(
        scratch,
        None,
        Settings(),
        IndexCache(default_cache_folder(), shared_encoder(encoder)),
        earlier,
    )
    return replace(
        found, views=shown, notes=(*(note for _, note in read.values() if note), *found.notes)
    )


def _read(name: str, source: Source, options: ReadOptions) -> _Read:
    """The rows, and a note where their times may be in a column that wasn't recognised."""
    layout = _LAYOUTS[name]
    # A column is named once for all tables, so it holds for the logs alone.
    own = {
        k: v for k, v in options.columns.items() if k in layout.names and layout in (CLICKS, VIEWS)
    }
    table = read_table(source, layout, replace(options, columns=own))
    rows, ignored = table.require_clean().drop(LINE), ", ".join(table.mapped.ignored[:10])
    undated = layout is CLICKS and "time" not in rows and ignored
    note = (
        f"{table.grid.name} has no time column. If it is one of {ignored}, pass --column time=NAME."
    )
    return rows, note if undated else ""


def _any_views(folder: Path, files: list[Path], options: ReadOptions) -> tuple[Path, _Read]:
    """A log of impressions may go by any name."""
    found = {}
    for path in files:
        with suppress(InputError):
            found[path] = _read("views", path, options)
    if len(found) > 1:
        first, second, *_ = found
        raise InputError(f"{first.name} and {second.name} both hold views. Choose with --views.")
    if not found:
        held = f" It has: {', '.join(path.name for path in files[:10])}." * bool(files)
        raise InputError(
            f"{folder} is no site, and has no table named clicks (with the columns user and ad) or "
            f"views (with ad and clicked).{held}"
        )
    return found.popitem()


def _gathered(
    database: Database,
    ledger: Database | None,
    settings: Settings,
    cache: IndexCache,
    earlier: pl.DataFrame | None = None,
) -> Gathered:
    with database.reading() as connection:
        if not (
            (listed := count_rows(connection, site_schema.ads))
            or count_rows(connection, site_schema.clicks)
        ):
            return Gathered(_NO_LOG, [], [], np.empty(0, np.int64))
        found = site_log(connection, ledger, settings, cache)
        dates: dict[str, int | None] = dict(
            connection.execute(sa.select(*site_schema.members.c["id", "joined"])).all()
        )
    joined = np.array([dates.get(key) or UNDATED for key in found.members], np.int64)
    later, ids = None if earlier is None else ~_among(found, earlier), [ad.id for ad in found.ads]
    notes = []
    if 0 < listed < len(ids):
        notes.append(
            f"{len(ids) - listed:,} clicked ads, such as {ids[listed]!r}, are not in the ads "
            "table, so CBF has no text for them. Check the ids' spelling."
        )
    return Gathered(found.log, found.members, ids, joined, later, notes=tuple(notes))


def _among(found: SiteLog, pairs: pl.DataFrame) -> Mask:
    members, ads = (
        rows_among(pairs[name], ids)
        for name, ids in (("user", found.members), ("ad", [ad.id for ad in found.ads]))
    )
    clicks, width = found.log.click_events, len(found.ads)
    return np.isin(clicks.members * width + clicks.targets, members * width + ads)
