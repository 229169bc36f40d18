"""Loads training sentences from a user's files, either labelled already or by weak labelling."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wantads.core.errors import InputError
from wantads.core.files import MB, PathLike, decode, read_bytes
from wantads.reading.paper import weak_labels
from wantads.reading.paper.weak_labels import LabelledSentence, Review
from wantads.tables.encyclopedias import read_articles
from wantads.tables.page_sources import texts_in
from wantads.tables.suffixes import TABLE_SUFFIXES
from wantads.tables.table_reader import read_table
from wantads.tables.table_schemas import REVIEWS, SENTENCES
from wantads.tables.table_sources import Source
from wantads.text.markup import prose_of

Sources = Source | Iterable[PathLike]


def labelled_sentences(sources: Sources | list[LabelledSentence]) -> list[LabelledSentence]:
    """Return the labelled sentences in the tables `sources`, or `sources` if it lists them already.

    Raises:
        InputError: A table can't be read, or has a bad row.
    """
    if (
        isinstance(sources, list)
        and sources
        and all(isinstance(s, LabelledSentence) for s in sources)
    ):
        return sources
    return [
        LabelledSentence(row["text"], row.get("intent"), row.get("sentiment"))
        for source in _list_sources(sources)
        for row in read_table(source, SENTENCES).require_clean().iter_rows(named=True)
    ]


def from_requests(requests: Sources, encyclopedia: PathLike) -> list[LabelledSentence]:
    """Label the sentences of `requests` as intentional, and those of `encyclopedia` as not.

    Raises:
        InputError: One of the two can't be read, or has no usable sentence.
    """
    articles = (article.text for article in read_articles(Path(encyclopedia)))
    sentences = weak_labels.intention_sentences(texts_in(_list_sources(requests)), articles)
    if not any(sentence.intent for sentence in sentences):
        raise InputError("The requests have no sentence of three words or more with a verb.")
    if all(sentence.intent for sentence in sentences):
        raise InputError(f"{encyclopedia} has no sentence of three words or more.")
    return sentences


def from_reviews(
    reviews: Sources, pros: PathLike | None, cons: PathLike | None, baseline: bool
) -> list[LabelledSentence]:
    """Label the sentences of reviews by the words that they share with pros and cons.

    Args:
        reviews: Tables with the column body. They need the columns pros and cons too, unless one
            of the next two arguments is given.
        pros: A file of further pros, with one phrase on each line.
        cons: A file of further cons.
        baseline: Whether a sentence must repeat a whole phrase, as in the paper's baseline.

    Raises:
        InputError: A file can't be read or lacks a column, or every sentence comes out neutral.
    """
    records = [Review(pros=phrase) for phrase in _read_phrases(pros)]
    records += [Review(cons=phrase) for phrase in _read_phrases(cons)]
    needed = {"body"} if pros or cons else {"pros", "cons", "body"}
    for source in _list_sources(reviews):
        table = read_table(source, REVIEWS)
        if not needed.issubset(table.rows.columns):
            raise InputError(f"{table.grid.name} needs the columns pros, cons and body.")
        for row in table.require_clean().iter_rows(named=True):
            texts = {name: prose_of(row.get(name) or "").text for name in Review._fields}
            records.append(Review(**texts))
    sentences = weak_labels.sentiment_sentences(records, baseline)
    if all(sentence.sentiment == "neutral" for sentence in sentences):
        raise InputError("No sentence in the reviews shares a word with their pros or cons.")
    return sentences


def _list_sources(sources: Any) -> list[Any]:
    """Return one source or several as a list. A folder stands for its tables, if it has any."""
    if isinstance(sources, str | os.PathLike):
        folder = Path(sources)
        inside = sorted(folder.iterdir()) if folder.is_dir() else []
        return [path for path in inside if path.suffix.lower() in TABLE_SUFFIXES] or [sources]
    if isinstance(sources, list | tuple) and all(isinstance(s, str | os.PathLike) for s in sources):
        return [table for source in sources for table in _list_sources(source)]
    return [sources]


def _read_phrases(path: PathLike | None) -> list[str]:
    """Return the lines of a file, without any markup tags around them."""
    text = decode(read_bytes(Path(path), 500 * MB), path) if path else ""
    return re.sub(r"</?\w+>", "", text).splitlines()
