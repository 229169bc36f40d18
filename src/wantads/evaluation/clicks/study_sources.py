"""Gathers what the click study needs from a site, a folder of tables, or tables in memory."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from wantads.core.errors import InputError
from wantads.core.files import PathLike, suffix_of
from wantads.core.remedies import Message, Remedy
from wantads.core.settings import Settings
from wantads.core.times import UNDATED
from wantads.evaluation.clicks.study_data import ClickData
from wantads.recommending.click_log import ClickLog, Interactions
from wantads.recommending.training_options import check_choice
from wantads.sites.imports import import_rows
from wantads.sites.site_storage import SiteStorage
from wantads.sites.training_data import rows_among, site_log
from wantads.store import study_queries
from wantads.store.database import Database
from wantads.store.index_cache import IndexCache, default_cache_folder
from wantads.tables.grid import LINE
from wantads.tables.page_sources import table_in
from wantads.tables.read_options import ReadOptions
from wantads.tables.suffixes import TABLE_SUFFIXES
from wantads.tables.table_reader import read_table
from wantads.tables.table_schemas import CLICKS, SCHEMAS, VIEWS
from wantads.tables.table_sources import Source
from wantads.text.encoder import shared_encoder

_LATER = "later-clicks"
_SITE_TABLES = {name: SCHEMAS[name] for name in ("ads", "members", "posts", "visits", "clicks")}
_SCHEMAS = _SITE_TABLES | {_LATER: CLICKS, "views": VIEWS}
_MOST_VIEWS = 2_000_000
_NO_EVENTS = Interactions._make(np.empty((4, 0), np.int64))
_NO_LOG = ClickLog(0, [], np.empty((0, 0), np.float32), _NO_EVENTS, _NO_EVENTS, lambda _: {})


class _StudyTable(NamedTuple):
    rows: pl.DataFrame
    note: str = ""


def from_site(storage: SiteStorage, views: Source | None, options: ReadOptions) -> ClickData:
    """Load the site in `storage`, with its served views or else a table of `views`."""
    if views is None:
        with storage.ledger.reading() as connection:
            rows = study_queries.load_latest_views(connection, _MOST_VIEWS)
    else:
        rows = _read_table("views", views, options).rows
    data = _from_database(storage.database, storage.ledger, storage.settings, storage.cache)
    return replace(data, views=rows)


def from_folder(
    folder: Path,
    views: Source | None = None,
    options: ReadOptions | None = None,
    encoder: PathLike | None = None,
) -> ClickData:
    """Load the tables in `folder` by their names. The other arguments are as for `from_tables`.

    Raises:
        InputError: The folder has neither clicks nor views, or a table can't be read.
    """
    options = options or ReadOptions()
    paths = {name: path for name in _SCHEMAS if (path := table_in(folder, name))}
    files = [path for path in sorted(folder.iterdir()) if suffix_of(path) in TABLE_SUFFIXES]
    tables = {}
    if views is None and paths.keys().isdisjoint(("clicks", "views")):
        views_path, tables["views"] = _find_views(folder, files, options)
        files.remove(views_path)
    data = _from_read_tables(_read_tables(paths, views, options) | tables, encoder)
    unused = [path.name for path in files if path not in paths.values() and str(path) != str(views)]
    note = f"Not used: {', '.join(unused[:10])}. The tables' names are {', '.join(_SCHEMAS)}."
    return replace(data, notes=[note, *data.notes]) if unused else data


def from_tables(
    sources: Mapping[str, Source],
    views: Source | None,
    options: ReadOptions,
    encoder: PathLike | None,
) -> ClickData:
    """Load tables into a site that lives in memory, and return its data.

    Args:
        sources: The tables, by name.
        views: A table of views, in place of one in `sources`.
        options: How to read the tables.
        encoder: The encoder's folder, or None for the default one.

    Raises:
        InputError: A table has an unknown name, or can't be read.
    """
    return _from_read_tables(_read_tables(sources, views, options), encoder)


def _read_tables(
    sources: Mapping[str, Source], views: Source | None, options: ReadOptions
) -> dict[str, _StudyTable]:
    sources = {name.replace("_", "-"): source for name, source in sources.items()}
    if views is not None:
        sources["views"] = views
    for name in sorted(sources):
        check_choice("table", name, _SCHEMAS)
    return {name: _read_table(name, source, options) for name, source in sources.items()}


def _read_table(name: str, source: Source, options: ReadOptions) -> _StudyTable:
    """Read a table, with a note if its times may be in a column that wasn't recognised."""
    schema = _SCHEMAS[name]
    # The user names a column once for all tables, so the name holds only for clicks and views.
    chosen = schema.names if schema in (CLICKS, VIEWS) else ()
    columns = {key: header for key, header in options.columns.items() if key in chosen}
    table = read_table(source, schema, replace(options, columns=columns))
    rows = table.require_clean().drop(LINE)
    ignored = ", ".join(table.mapped.ignored[:10])
    if schema is CLICKS and "time" not in rows and ignored:
        cause = f"{table.grid.name} has no time column. It may be one of {ignored}."
        return _StudyTable(rows, Message(cause, Remedy.CHOOSE_COLUMN, column="time"))
    return _StudyTable(rows)


def _find_views(folder: Path, files: list[Path], options: ReadOptions) -> tuple[Path, _StudyTable]:
    """Find the one file that can be read as views, since such a log may have any name."""
    tables = {}
    for path in files:
        with suppress(InputError):
            tables[path] = _read_table("views", path, options)
    if len(tables) > 1:
        first, second, *_ = tables
        cause = f"{first.name} and {second.name} both hold views."
        raise InputError(cause, Remedy.GIVE_OPTION, option="views")
    if not tables:
        listing = f" It has: {', '.join(path.name for path in files[:10])}." if files else ""
        raise InputError(
            f"{folder} is not a site, and has no table named clicks (with the columns user and ad) "
            f"or views (with ad and clicked).{listing}"
        )
    return tables.popitem()


def _from_read_tables(tables: Mapping[str, _StudyTable], encoder: PathLike | None) -> ClickData:
    rows = {name: table.rows for name, table in tables.items()}
    views = rows.get("views")
    if views is not None and "clicks" not in rows and "user" in views:
        columns = [name for name in CLICKS.names if name in views]
        rows["clicks"] = views.filter("clicked").drop_nulls("user").select(columns)
    database, earlier = Database(None), None
    for name in _SITE_TABLES:
        if name in rows:
            import_rows(database, name, rows[name])
    if _LATER in rows:
        with database.reading() as connection:
            earlier = study_queries.load_clicked_pairs(connection)
        import_rows(database, "clicks", rows[_LATER])
    cache = IndexCache(default_cache_folder(), shared_encoder(encoder))
    data = _from_database(database, None, Settings(), cache)
    if earlier is not None:
        clicks, width = data.log.click_events, len(data.ads)
        cells = rows_among(earlier["user"], data.members) * width
        cells += rows_among(earlier["ad"], data.ads)
        data = replace(data, later=~np.isin(clicks.members * width + clicks.targets, cells))
    notes = [table.note for table in tables.values() if table.note]
    return replace(data, views=views, notes=[*notes, *data.notes])


def _from_database(
    database: Database, ledger: Database | None, settings: Settings, cache: IndexCache
) -> ClickData:
    with database.reading() as connection:
        listed_ads, clicks = study_queries.count_ads_and_clicks(connection)
        if not listed_ads and not clicks:
            return ClickData(_NO_LOG, [], [], np.empty(0, np.int64))
        site = site_log(connection, ledger, settings, cache)
        join_times = study_queries.load_join_times(connection)
    joined = np.array([join_times.get(member) or UNDATED for member in site.members], np.int64)
    ids = [ad.id for ad in site.ads]
    notes = []
    if 0 < listed_ads < len(ids):
        notes.append(
            f"{len(ids) - listed_ads:,} clicked ads, such as {ids[listed_ads]!r}, are not in the "
            "ads table, so CBF has no text for them. Check the ids' spelling."
        )
    return ClickData(site.log, site.members, ids, joined, notes=notes)
