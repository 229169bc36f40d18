"""Encyclopedia articles, from a Wikipedia dump, a table, WikiText files or documents."""

import bz2
import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from wantads.core.errors import InputError
from wantads.core.files import MB, decode, read_bytes, suffix_of
from wantads.tables.formats.documents import document_of, documents_in
from wantads.tables.suffixes import TABLE_SUFFIXES

_LARGEST_TEXT = 1000 * MB
_WIKITEXT_TITLE = re.compile(r"^ ?= ([^=\n]+) = ?$", re.M)
_WIKI_MARKUP = (
    (re.compile(r"<!--.*?-->|<ref[^<>]*/>|<ref[^<>]*>[^<]*</ref>", re.S), ""),
    (re.compile(r"\{\{[^{}]*\}\}|\{\|[^{}]*\|\}"), ""),
    (re.compile(r"\[\[[^\[\]|]*:[^\[\]]*\]\]"), ""),
    (re.compile(r"\[\[(?:[^\[\]|:]*\|)?([^\[\]|:]*)\]\]"), r"\1"),
    (re.compile(r"'{2,}|<[^<>]*>|^=+[^\n]*=$", re.M), ""),
)


class Article(NamedTuple):
    """An article's title and text and, if it only redirects, the title that it leads to."""

    title: str
    text: str
    redirect: str | None = None


def read_articles(path: Path) -> Iterator[Article]:
    """Yield the articles in the file or folder at `path`, or raise `InputError`."""
    if path.is_dir():
        for file in documents_in(path):
            yield from read_articles(file)
    elif ".xml" in path.name.lower():
        yield from _from_dump(path)
    elif suffix_of(path) in TABLE_SUFFIXES:
        from wantads.tables.table_reader import read_table
        from wantads.tables.table_schemas import ARTICLES

        rows = read_table(path, ARTICLES).rows.select("title", "text")
        yield from (Article(*row) for row in rows.iter_rows())
    else:
        yield from _from_text(decode(read_bytes(path, _LARGEST_TEXT), path), path)


def _from_text(content: str, path: Path) -> Iterator[Article]:
    _, *pieces = _WIKITEXT_TITLE.split(content)
    for title, text in zip(pieces[::2], pieces[1::2], strict=True):
        yield Article(_detokenized(title), _detokenized(text))
    if not pieces:
        document = document_of(content, path)
        yield Article(
            document.title or path.name.partition(".")[0].replace("_", " "), document.text
        )


def _detokenized(text: str) -> str:
    text = re.sub(r" @(.)@ ", r"\1", re.sub(r"<unk> ?|^ ?= .*$", "", text, flags=re.M))
    return re.sub(r" ([.,;:)]|'s)", r"\1", text).strip()


def _from_dump(path: Path) -> Iterator[Article]:
    """Stream the dump, which may be far larger than memory."""
    from lxml import etree

    opener: Any = {".bz2": bz2.open, ".gz": gzip.open}.get(path.suffix.lower(), open)
    try:
        with opener(path, "rb") as file:
            for _, page in etree.iterparse(file, tag="{*}page", resolve_entities=False):
                if page.findtext("{*}ns", "0") == "0":
                    redirect = page.find("{*}redirect")
                    text = _without_wiki_markup(page.findtext(".//{*}text") or "")
                    target = None if redirect is None else redirect.get("title")
                    yield Article(page.findtext("{*}title") or "", text, target)
                page.clear()
                while page.getprevious() is not None:
                    del page.getparent()[0]
    except (OSError, EOFError, etree.XMLSyntaxError) as error:
        raise InputError(f"{path} can't be read as a Wikipedia dump: {error}.") from error


def _without_wiki_markup(source: str) -> str:
    """Return the opening section as prose. Templates and links nest, so it takes several passes."""
    text = source.partition("\n==")[0][:30_000]
    for _ in range(4):
        for pattern, replacement in _WIKI_MARKUP:
            text = pattern.sub(replacement, text)
    return text.strip()
