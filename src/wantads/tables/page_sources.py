"""Pages to read or match, from files, folders, standard input or a posts table."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from wantads.core.errors import InputError
from wantads.core.files import PathLike, decode, suffix_of, too_large
from wantads.tables.formats.documents import documents_in, read_document
from wantads.tables.read_options import ReadOptions
from wantads.tables.table_schemas import POSTS, plain_name
from wantads.text.page import LARGEST_FILE, Page, PlainPage, plain_page, whole_text, within_limit

if TYPE_CHECKING:
    from wantads.tables.table_sources import Frame

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".parquet")
FEED_SUFFIXES = (".xml", ".rss", ".atom", ".wxr")


Pages = Union[PathLike, Page, Mapping[str, Any], Iterable[Any], "Frame"]


def checked_pages(source: Pages, options: ReadOptions | None = None) -> Iterator[PlainPage]:
    return unless_lone_error(load_pages(source, options))


def unless_lone_error(pages: Iterator[PlainPage]) -> Iterator[PlainPage]:
    """With no other page to save, an error is raised, and at once."""
    head = list(islice(pages, 2))
    if len(head) == 1 and head[0].error:
        raise InputError(head[0].error)
    return chain(head, pages)


def load_pages(source: Pages, options: ReadOptions | None = None) -> Iterator[PlainPage]:
    """One result for every page. A bad page carries its error and doesn't stop the others."""
    options = options or ReadOptions()
    if isinstance(source, Page):
        yield plain_page(source)
    elif isinstance(source, str | os.PathLike):
        try:
            yield from _from_path(Path(source), options)
        except InputError as error:
            yield PlainPage(str(source), error=str(error))
    elif isinstance(source, Mapping):
        yield from _from_table([source], options)
    elif (
        hasattr(source, "columns") or isinstance(source, bytes) or not isinstance(source, Iterable)
    ):
        yield from _from_table(source, options)
    elif (items := list(source)) and all(isinstance(item, Mapping) for item in items):
        yield from _from_table(items, options)
    else:
        for item in items:
            yield from load_pages(item, options)


def table_in(folder: Path, stem: str) -> Path | None:
    """The table of this name, in any letter case and with any mark between its words."""
    if not folder.is_dir():
        remedy = "Name the folder that holds it." if folder.exists() else "Check the path."
        raise InputError(f"{folder} is not a folder. {remedy}")
    tables = (path for path in sorted(folder.iterdir()) if suffix_of(path) in TABLE_SUFFIXES)
    return next(
        (p for p in tables if plain_name(p.name.partition(".")[0]) == plain_name(stem)), None
    )


def _from_path(path: Path, options: ReadOptions) -> Iterator[PlainPage]:
    if str(path) == "-":
        content = sys.stdin.buffer.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise too_large("Standard input", LARGEST_FILE)
        yield plain_page(Page(decode(content, "Standard input"), id="-"), "Standard input")
    elif re.match(r"https?:/", str(path)):
        raise InputError("Pages are never fetched. Save the page to a file, and name that.")
    elif (
        len(str(path).split()) > 3
        and not suffix_of(path)[1:].isalnum()
        and not os.path.exists(path)
    ):
        raise InputError(
            f"There is no file {str(path)[:40]!r}. To give a text itself, pipe it in and name '-', "
            "or in Python pass wantads.Page(text)."
        )
    elif os.path.isdir(path):
        for file in documents_in(path):
            yield from load_pages(file, options)
    elif suffix_of(path) in TABLE_SUFFIXES + FEED_SUFFIXES:
        yield from _from_table(path, options)
    else:
        found = read_document(path)
        yield within_limit(PlainPage(str(path), found.title, found.text, found.author), str(path))


def _from_table(source: Any, options: ReadOptions) -> Iterator[PlainPage]:
    # Imported here, as a plain file needs no Polars.
    from wantads.tables.column_mapping import map_columns, name_counter
    from wantads.tables.grid import LINE, PROBLEM
    from wantads.tables.table_reader import with_ids
    from wantads.tables.table_sources import grid_of

    grid = grid_of(source, POSTS.name, name_counter(POSTS, options))
    for row in with_ids(
        map_columns(grid, POSTS, options, keep_empty=not grid.sheet).cells, POSTS
    ).iter_rows(named=True):
        where = f"{grid.name}, {grid.place(row[LINE])}"
        if row[PROBLEM]:
            yield PlainPage(where, error=f"{where} {row[PROBLEM]}.")
        else:
            page = Page(row["text"] or "", row.get("title") or "", row["id"], row.get("author"))
            yield plain_page(page, where)


def texts_in(sources: Iterable[Pages]) -> Iterator[str]:
    for page in chain.from_iterable(map(load_pages, sources)):
        if page.error:
            raise InputError(page.error)
        yield whole_text(page)
