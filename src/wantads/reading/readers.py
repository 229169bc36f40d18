"""Reads pages from any source, a batch at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from wantads.core.errors import InputError
from wantads.core.files import PathLike
from wantads.core.parallel import progress
from wantads.reading.page_reader import ReadPage, level_of, merged_targets, read_pages
from wantads.reading.paper.svm_classifiers import Classifiers, load_classifiers
from wantads.reading.readings import Reading
from wantads.text.languages import checked_languages
from wantads.text.page import PlainPage

_BATCH_PAGES, _BATCH_CHARACTERS = 48, 200_000


def read_in_batches(
    pages: Iterable[PlainPage], allow_languages: Iterable[str], label: str | None = "Reading pages"
) -> Iterator[list[ReadPage]]:
    """Batches are large enough to keep every core busy, and bound the memory."""
    languages = checked_languages(allow_languages)
    with progress(label, None) as advance:
        for batch in _batches(pages):
            yield read_pages(batch, languages)
            advance(len(batch))


def stream_readings(
    pages: Iterable[PlainPage],
    allow_languages: Iterable[str] = (),
    method: str = "best",
    classifiers: PathLike | None = None,
) -> Iterator[Reading]:
    if method not in ("best", "bcca"):
        raise InputError(f"There is no reader {method!r}. Choose best or bcca.")
    if classifiers and method == "best":
        raise InputError("--classifiers is for the paper's reader. Add --method bcca.")
    svms = (
        load_classifiers(Path(classifiers) if classifiers else None) if method == "bcca" else None
    )
    for batch in read_in_batches(pages, allow_languages):
        yield from (_reread(page.reading, svms) if svms else page.reading for page in batch)


def _reread(reading: Reading, classifiers: Classifiers) -> Reading:
    """The paper's verdicts, with the network's on what is sensitive, which the paper lacks."""
    sentences = tuple(
        replace(classifiers.read(each.text), sensitive=each.sensitive) for each in reading.sentences
    )
    targets = merged_targets(sentences)
    return replace(reading, sentences=sentences, targets=targets, level=level_of(targets))


def _batches(pages: Iterable[PlainPage]) -> Iterator[list[PlainPage]]:
    batch: list[PlainPage] = []
    characters = 0
    for page in pages:
        batch.append(page)
        characters += len(page.text)
        if len(batch) == _BATCH_PAGES or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
