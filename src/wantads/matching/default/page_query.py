"""A page as the default method searches with it: its text, sentences and targets as vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wantads.core.arrays import Array, Floats
from wantads.reading.page_reader import ReadPage, embed_with_sentences
from wantads.reading.readings import ROLES, Target
from wantads.reading.sentence_network import SentenceScores, target_spans
from wantads.reading.subjects import SUBJECT_KINDS, Subject
from wantads.text.encoder import Encoder

KINDS = (*SUBJECT_KINDS, "sentence", *ROLES)
MOST_TARGETS = {"want": 24, "like": 24, "avoid": 200}
_FAINT = 0.15  # a target that is too unsure to list can still tip the ranking


class QueryPart(NamedTuple):
    """The page's opening or another of its `SUBJECT_KINDS`, a sentence or a target."""

    text: str
    kind: str  # one of KINDS
    sentence: str | None = None
    shown: bool = True  # False for a faint target, which the reading doesn't list


@dataclass(frozen=True)
class PageQuery:
    """A page's parts, with a row for each part in the arrays."""

    parts: Sequence[QueryPart]
    kinds: Array  # positions in KINDS
    confidences: Floats
    vectors: Floats
    signals: Floats  # the reader's, for each part's sentence; for the subject, their maximum
    states: Floats  # the reader's last layer
    outlook: Floats  # the guard's answers about the whole page
    text: str
    language: str
    length: int  # of the whole page, in sentences
    model: str  # the name of the reader's model, which has a relevance model of its own
    summaries: Floats | None = None  # in a packed query, in place of the states


class _ScoredPart(NamedTuple):
    part: QueryPart
    confidence: float
    sentences: Sequence[SentenceScores]


def build_query(page: ReadPage, encoder: Encoder) -> PageQuery:
    """Return the query of a `page` that has at least one sentence."""
    if page.subject is None:
        raise ValueError("A page without sentences has no query.")
    parts = list(_choose_parts(page, page.subject))
    targets = (part.text for part, _, _ in parts if part.kind in ROLES)
    vector_of = embed_with_sentences(targets, page.scores, page.model, encoder)
    vector_of.update(zip(page.subject.texts, page.subject.vectors, strict=True))
    return PageQuery(
        parts=[part for part, _, _ in parts],
        kinds=np.array([KINDS.index(part.kind) for part, _, _ in parts]),
        confidences=np.array([confidence for _, confidence, _ in parts], np.float32),
        vectors=np.array([vector_of[part.text] for part, _, _ in parts]),
        signals=np.array([np.max([s.signals for s in p.sentences], axis=0) for p in parts]),
        states=np.array([np.mean([s.state for s in p.sentences], axis=0) for p in parts]),
        outlook=page.outlook,
        text=page.text,
        language=page.reading.language,
        length=page.length,
        model=page.model.name,
    )


def _choose_parts(page: ReadPage, subject: Subject) -> Iterator[_ScoredPart]:
    distinct = list({scores.text: scores for scores in page.scores}.values())
    for kind, text in zip(SUBJECT_KINDS, subject.texts, strict=True):
        yield _ScoredPart(QueryPart(text, kind), 1.0, distinct)
    for scores in distinct:
        yield _ScoredPart(QueryPart(scores.text, "sentence", scores.text), 1.0, [scores])

    listed = {(target.text.casefold(), target.role) for target in page.reading.targets}
    mentions = _surest_mentions(page)
    for role in ROLES:
        of_role = [(target, scores) for target, scores in mentions if target.role == role]
        for target, scores in of_role[: MOST_TARGETS[role]]:
            shown = (target.text.casefold(), role) in listed
            part = QueryPart(target.text, role, scores.text, shown)
            yield _ScoredPart(part, target.confidence, [scores])


def _surest_mentions(page: ReadPage) -> list[tuple[Target, SentenceScores]]:
    """Return each target once, with the sentence in which it is surest, the surest first."""
    surest: dict[tuple[str, str], tuple[Target, SentenceScores]] = {}
    listed = {sentence.text: sentence.targets for sentence in page.reading.sentences}
    for scores in page.scores:
        for target in listed[scores.text] or target_spans(scores, _FAINT):
            key = target.text.casefold(), target.role
            if key not in surest or target.confidence > surest[key][0].confidence:
                surest[key] = target, scores
    return sorted(surest.values(), key=lambda mention: -mention[0].confidence)
