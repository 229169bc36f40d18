"""Reads whole pages: their language, each sentence, and the verdict on the page."""

import threading
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from wantads.core.arrays import Floats
from wantads.core.parallel import map_blocks
from wantads.core.remedies import Message, Remedy
from wantads.reading.guard import QUESTIONS, shipped_guard
from wantads.reading.readings import Reading, merge_targets, page_level
from wantads.reading.sentence_network import (
    SentenceScores,
    apply_thresholds,
    score_sentence,
    shipped_network,
    shipped_thresholds,
)
from wantads.text.languages import ENGLISH, detect_language
from wantads.text.page import PlainPage, whole_text
from wantads.text.sentences import split_sentences

_loading = threading.Lock()


@dataclass(frozen=True)
class ReadPage:
    """A page and its reading, with the raw scores that matching goes on to use.

    Attributes:
        scores: The network's scores for each sentence. A page that was not read has none.
        outlook: The guard's probability for each of its `QUESTIONS`.
    """

    page: PlainPage
    reading: Reading
    scores: Sequence[SentenceScores] = ()
    outlook: Floats = field(default_factory=lambda: np.zeros(len(QUESTIONS), np.float32))

    @property
    def text(self) -> str:
        """The page's title and text together."""
        return whole_text(self.page)


def read_pages(
    pages: Sequence[PlainPage], allowed_languages: Collection[str] = ()
) -> list[ReadPage]:
    """Read `pages`, and return one result for each, in order.

    A page that has an error, or is not in English, is not read. It counts as sensitive, unless it
    has no error and its language is one of `allowed_languages`.
    """
    texts = [whole_text(page) for page in pages]
    languages = [detect_language(text) for text in texts]
    sentences_by_page = [
        split_sentences(text) if language == ENGLISH else []
        for text, language in zip(texts, languages, strict=True)
    ]
    scores = score_sentences(set().union(*sentences_by_page))
    return [
        _read_page(page, [scores[sentence] for sentence in sentences])
        if language == ENGLISH and not page.error
        else ReadPage(page, _skip_page(page, language, language in allowed_languages))
        for page, language, sentences in zip(pages, languages, sentences_by_page, strict=True)
    ]


def score_sentences(texts: Iterable[str]) -> dict[str, SentenceScores]:
    """Run the network on each of `texts`, on all cores, and return the scores by text."""
    sentences = list(texts)
    if not sentences:
        return {}
    with _loading:
        network = shipped_network()
    blocks = map_blocks(
        lambda part: [score_sentence(text, network) for text in sentences[part]], len(sentences), 4
    )
    return {scores.text: scores for block in blocks for scores in block}


def _read_page(page: PlainPage, scores: list[SentenceScores]) -> ReadPage:
    guard = shipped_guard()
    sentences = tuple(apply_thresholds(sentence, shipped_thresholds()) for sentence in scores)
    targets = merge_targets(sentences)
    signals = np.array([sentence.signals for sentence in scores])
    outlook = guard.outlook(signals, np.array([sentence.state for sentence in scores]))
    sensitive = bool(outlook[0] >= guard.threshold)
    sensitivity = round(float(outlook[0]), 3)
    reading = Reading(page.id, page_level(targets), sensitive, sensitivity, targets, sentences)
    return ReadPage(page, reading, scores, outlook)


def _skip_page(page: PlainPage, language: str, allowed: bool) -> Reading:
    if page.error:
        return Reading(page.id, sensitive=True, read=False, error=page.error)
    note = language_note(language, allowed)
    return Reading(page.id, sensitive=not allowed, language=language, read=False, note=note)


def language_note(language: str, allowed: bool) -> Message:
    """Return the note for a page in a `language` other than English, which may be `allowed`."""
    cause = f"Not read: the page is in {language!r}, and the reader knows English."
    if allowed:
        return Message(f"{cause} It is matched on its words alone.")
    return Message(f"{cause} It counts as sensitive.", Remedy.ALLOW_LANGUAGE, language=language)
