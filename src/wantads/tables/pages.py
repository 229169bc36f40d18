"""Pages to read or match, from files, folders, standard input or a posts table."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Union

from wantads.foundation.errors import InputError
from wantads.foundation.files import PathLike, decode, suffix_of, too_large
from wantads.tables.documents import LARGEST_FILE, documents_in, read_document
from wantads.tables.options import ReadOptions
from wantads.tables.schemas import POSTS, plain_name
from wantads.text.markup import prose_of

if TYPE_CHECKING:
    from wantads.tables.sources import Frame

LONGEST_TEXT = 200_000  # characters of main text
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".parquet")
FEED_SUFFIXES = (".xml", ".rss", ".atom", ".wxr")


@dataclass(frozen=True)
class Page:
    """A post. Its text may be plain or HTML."""

    text: str
    title: str = ""
    id: str = "page"
    author: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not isinstance(self.title, str):
            raise InputError(f"The text and the title of page {self.id!r} must be strings.")


class Prepared(NamedTuple):
    """A page reduced to its author's own words, or the reason why it can't be."""

    id: str
    title: str = ""
    text: str = ""
    author: str | None = None
    error: str | None = None


def prepare(page: Page, where: str | None = None) -> Prepared:
    if len(page.text) > LARGEST_FILE:
        return Prepared(page.id, error=str(too_large(where or page.id, LARGEST_FILE)))
    found = prose_of(page.text)
    title = prose_of(page.title).text or found.title
    return _within_limit(Prepared(page.id, title, found.text, page.author), where or page.id)


Pages = Union[PathLike, Page, Mapping[str, Any], Iterable[Any], "Frame"]


def checked_pages(source: Pages, options: ReadOptions | None = None) -> Iterator[Prepared]:
    return unless_lone_error(load_pages(source, options))


def unless_lone_error(pages: Iterator[Prepared]) -> Iterator[Prepared]:
    """With no other page to save, an error is raised, and at once."""
    head = list(islice(pages, 2))
    if len(head) == 1 and head[0].error:
        raise InputError(head[0].error)
    return chain(head, pages)


def load_pages(source: Pages, options: ReadOptions | None = None) -> Iterator[Prepared]:
    """One result for every page. A bad page carries its error and doesn't stop the others."""
    options = options or ReadOptions()
    if isinstance(source, Page):
        yield prepare(source)
    elif isinstance(source, str | os.PathLike):
        try:
            yield from _from_path(Path(source), options)
        except InputError as error:
            yield Prepared(str(source), error=str(error))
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


def _from_path(path: Path, options: ReadOptions) -> Iterator[Prepared]:
    if str(path) == "-":
        content = sys.stdin.buffer.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise too_large("Standard input", LARGEST_FILE)
        yield prepare(Page(decode(content, "Standard input"), id="-"), "Standard input")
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
        yield _within_limit(Prepared(str(path), found.title, found.text, found.author), str(path))


def _from_table(source: Any, options: ReadOptions) -> Iterator[Prepared]:
    # Imported here, as a plain file needs no Polars.
    from wantads.tables.grid import LINE, PROBLEM
    from wantads.tables.mapping import map_columns, name_counter
    from wantads.tables.reader import with_ids
    from wantads.tables.sources import grid_of

    grid = grid_of(source, POSTS.name, name_counter(POSTS, options))
    for row in with_ids(
        map_columns(grid, POSTS, options, keep_empty=not grid.sheet).cells, POSTS
    ).iter_rows(named=True):
        where = f"{grid.name}, {grid.place(row[LINE])}"
        if row[PROBLEM]:
            yield Prepared(where, error=f"{where} {row[PROBLEM]}.")
        else:
            page = Page(row["text"] or "", row.get("title") or "", row["id"], row.get("author"))
            yield prepare(page, where)


def _within_limit(page: Prepared, where: str) -> Prepared:
    if (length := len(page.title) + len(page.text)) <= LONGEST_TEXT:
        return page
    error = f"{where} has {length:,} characters of text; the limit is {LONGEST_TEXT:,}. Split it."
    return Prepared(page.id, error=error)
