"""Reads whole pages: their language, each sentence, and the verdict on the page."""

import threading
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from wantads.core.arrays import Floats
from wantads.core.parallel import map_blocks
from wantads.reading.guard import QUESTIONS, shipped_guard
from wantads.reading.readings import Level, Reading, Sentence, Target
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
    """A reading, with the network's raw answers that matching goes on to use."""

    page: PlainPage
    reading: Reading
    scores: Sequence[SentenceScores] = ()
    outlook: Floats = field(default_factory=lambda: np.zeros(len(QUESTIONS), np.float32))

    @property
    def text(self) -> str:
        return whole_text(self.page)


def read_pages(
    pages: Sequence[PlainPage], allowed_languages: Collection[str] = ()
) -> list[ReadPage]:
    texts = [whole_text(page) for page in pages]
    languages = [detect_language(text) for text in texts]
    sentences = [
        split_sentences(text) if language == ENGLISH else []
        for text, language in zip(texts, languages, strict=True)
    ]
    scores = score_sentences({sentence for found in sentences for sentence in found})
    return [
        _read(page, [scores[sentence] for sentence in found])
        if language == ENGLISH and not page.error
        else ReadPage(page, _unread(page, language, language in allowed_languages))
        for page, language, found in zip(pages, languages, sentences, strict=True)
    ]


def score_sentences(texts: Iterable[str]) -> dict[str, SentenceScores]:
    distinct = list(texts)
    if not distinct:
        return {}
    with _loading:
        network = shipped_network()
    blocks = map_blocks(
        lambda part: [score_sentence(text, network) for text in distinct[part]], len(distinct), 4
    )
    return {scores.text: scores for block in blocks for scores in block}


def level_of(targets: Iterable[Target]) -> Level:
    roles = {target.role for target in targets}
    return "intention" if "want" in roles else "sentiment" if "like" in roles else "page"


def merged_targets(sentences: Iterable[Sentence]) -> tuple[Target, ...]:
    """Each thing once, in the role of its surest mention. A want is not lost to a like."""
    best: dict[str, Target] = {}
    for sentence in sentences:
        for target in sentence.targets:
            known = best.setdefault(target.text.casefold(), target)
            if {known.role, target.role} == {"want", "like"}:
                stronger = target.role == "want"
            else:
                stronger = target.confidence > known.confidence
            best[target.text.casefold()] = target if stronger else known
    return tuple(best.values())


def _read(page: PlainPage, scores: list[SentenceScores]) -> ReadPage:
    guard, thresholds = shipped_guard(), shipped_thresholds()
    sentences = tuple(apply_thresholds(each, thresholds) for each in scores)
    targets = merged_targets(sentences)
    outlook = guard.outlook(
        np.array([s.signals for s in scores]), np.array([s.state for s in scores])
    )
    sensitive, sensitivity = bool(outlook[0] >= guard.threshold), round(float(outlook[0]), 3)
    reading = Reading(page.id, level_of(targets), sensitive, sensitivity, targets, sentences)
    return ReadPage(page, reading, scores, outlook)


def _unread(page: PlainPage, language: str, allowed: bool) -> Reading:
    if page.error:
        return Reading(page.id, sensitive=True, read=False, error=page.error)
    note = f"Not read: the page is in {language!r}, and the reader knows English. " + (
        "It is matched on its words alone."
        if allowed
        else f"It counts as sensitive unless you pass --allow-language {language}."
    )
    return Reading(page.id, sensitive=not allowed, language=language, read=False, note=note)
