"""The blogger paper's training data from users' files, and their own labelled sentences."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wantads.core.errors import InputError
from wantads.core.files import MB, PathLike, decode, read_bytes
from wantads.reading.paper.weak_labels import (
    Labelled,
    Review,
    intention_sentences,
    sentiment_sentences,
)
from wantads.tables.formats.encyclopedias import read_articles
from wantads.tables.page_sources import TABLE_SUFFIXES, texts_in
from wantads.tables.table_reader import read_table
from wantads.tables.table_schemas import REVIEWS, SENTENCES
from wantads.tables.table_sources import Source
from wantads.text.markup import prose_of


def each_source(sources: Any) -> list[Any]:
    """One source or several. A folder stands for its tables, if it holds any."""
    if isinstance(sources, str | os.PathLike):
        folder = Path(sources)
        inside = sorted(folder.iterdir()) if folder.is_dir() else []
        return [path for path in inside if path.suffix.lower() in TABLE_SUFFIXES] or [sources]
    if isinstance(sources, list | tuple) and all(isinstance(s, str | os.PathLike) for s in sources):
        return [each for source in sources for each in each_source(source)]
    return [sources]


def labelled_sentences(sources: Source | Iterable[PathLike] | list[Labelled]) -> list[Labelled]:
    if isinstance(sources, list) and sources and all(isinstance(s, Labelled) for s in sources):
        return sources
    return [
        Labelled(row["text"], row.get("intent"), row.get("sentiment"))
        for source in each_source(sources)
        for row in read_table(source, SENTENCES).require_clean().iter_rows(named=True)
    ]


def from_requests(requests: Source | Iterable[PathLike], encyclopedia: PathLike) -> list[Labelled]:
    articles = (article.text for article in read_articles(Path(encyclopedia)))
    found = intention_sentences(texts_in(each_source(requests)), articles)
    for intent, source in ((True, "The requests have"), (False, f"{encyclopedia} has")):
        if not any(sentence.intent is intent for sentence in found):
            raise InputError(
                f"{source} no sentence of three words or more{' with a verb' * intent}."
            )
    return found


def from_reviews(
    reviews: Source | Iterable[PathLike],
    pros: PathLike | None,
    cons: PathLike | None,
    baseline: bool,
) -> list[Labelled]:
    found = [Review(line, "", "") for line in _lines(pros)] + [
        Review("", line, "") for line in _lines(cons)
    ]
    for source in each_source(reviews):
        table = read_table(source, REVIEWS)
        if "body" not in table.rows or not (
            pros or cons or {"pros", "cons"} <= set(table.rows.columns)
        ):
            raise InputError(f"{table.grid.name} needs the columns pros, cons and body.")
        for row in table.require_clean().iter_rows(named=True):
            found.append(Review(*(prose_of(row.get(name) or "").text for name in Review._fields)))
    labelled = sentiment_sentences(found, baseline)
    if all(sentence.sentiment == "neutral" for sentence in labelled):
        raise InputError(
            "No sentence of the reviews' bodies shares a word with their pros or cons."
        )
    return labelled


def _lines(path: PathLike | None) -> list[str]:
    """One phrase a line, without any tag around it."""
    text = decode(read_bytes(Path(path), 500 * MB), path) if path else ""
    return re.sub(r"</?\w+>", "", text).splitlines()
