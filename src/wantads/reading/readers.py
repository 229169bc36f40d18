"""The readers that a user can choose from, and the reading of pages a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from wantads.core.errors import InputError
from wantads.core.files import PathLike
from wantads.core.parallel import progress
from wantads.core.remedies import Remedy
from wantads.reading.page_reader import ReadPage, read_pages
from wantads.reading.paper.svm_classifiers import Classifiers, load_classifiers
from wantads.reading.readings import Reading, merge_targets, page_level
from wantads.text.encoder import Encoder
from wantads.text.languages import ENGLISH, checked_languages
from wantads.text.page import PlainPage

# The network reads every page first, because only it can tell what is sensitive. A reader
# takes the network's reading, and returns its own.
Reader = Callable[[Reading], Reading]
DEFAULT_READER = "best"
PAPER_READER = "bcca"
# A batch is large enough to keep every core busy, and small enough to bound the memory.
_BATCH_PAGES = 48
_BATCH_CHARACTERS = 200_000


def _network_reader(classifiers: PathLike | None) -> Reader:
    if classifiers:
        cause = "Only the paper's reader uses classifiers."
        raise InputError(cause, Remedy.CHOOSE_METHOD, method=PAPER_READER)
    return lambda reading: reading


def _svm_reader(classifiers: PathLike | None) -> Reader:
    return partial(_read_with_svms, load_classifiers(classifiers))


# Each function makes a reader, given the folder of the user's own classifiers if there is one.
READERS = {DEFAULT_READER: _network_reader, PAPER_READER: _svm_reader}


def stream_readings(
    pages: Iterable[PlainPage],
    encoder: Encoder,
    allow_languages: Iterable[str] = (),
    method: str = DEFAULT_READER,
    classifiers: PathLike | None = None,
) -> Iterator[Reading]:
    """Yield the reading of each of `pages`, in order.

    Args:
        pages: The pages to read.
        encoder: The guard needs it to tell what a page is about.
        allow_languages: Languages whose pages, though not read, don't count as sensitive.
        method: The name of one of `READERS`.
        classifiers: A folder of fitted SVMs, for the paper's reader.

    Raises:
        InputError: The reader or a language is unknown, or the reader uses no classifiers.
        ModelError: The encoder or the classifiers are missing or damaged.
    """
    if method not in READERS:
        raise InputError(f"There is no reader {method!r}. Choose {' or '.join(READERS)}.")
    reader = READERS[method](classifiers)
    for batch in read_in_batches(pages, encoder, allow_languages, every_sentence=True):
        yield from (reader(page.reading) for page in batch)


def read_in_batches(
    pages: Iterable[PlainPage],
    encoder: Encoder,
    allow_languages: Iterable[str],
    every_sentence: bool = False,
) -> Iterator[list[ReadPage]]:
    """Yield the results of `read_pages` a batch at a time, and show the progress.

    Raises:
        InputError: One of `allow_languages` is not a language code.
    """
    languages = checked_languages(allow_languages)
    with progress("Reading pages", None) as advance:
        for batch in _split_batches(pages):
            yield read_pages(batch, encoder, languages, every_sentence=every_sentence)
            advance(len(batch))


def _read_with_svms(classifiers: Classifiers, reading: Reading) -> Reading:
    """Give the paper's verdicts, but keep the network's on sensitivity, which the paper lacks."""
    if reading.language != ENGLISH:  # the SVMs know only English words
        return replace(reading, sentences=(), targets=(), level="page")
    sentences = tuple(
        replace(classifiers.read(sentence.text), sensitive=sentence.sensitive)
        for sentence in reading.sentences
    )
    targets = merge_targets(sentences)
    return replace(reading, sentences=sentences, targets=targets, level=page_level(targets))


def _split_batches(pages: Iterable[PlainPage]) -> Iterator[list[PlainPage]]:
    batch: list[PlainPage] = []
    for page in pages:
        batch.append(page)
        if len(batch) == _BATCH_PAGES or sum(len(p.text) for p in batch) >= _BATCH_CHARACTERS:
            yield batch
            batch = []
    if batch:
        yield batch
