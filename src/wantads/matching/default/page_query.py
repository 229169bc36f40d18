"""A page as the default method searches with it: its text, sentences and targets as vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wantads.core.arrays import Array, Floats
from wantads.reading.page_reader import ReadPage
from wantads.reading.readings import ROLES, Target
from wantads.reading.sentence_network import SentenceScores, target_spans
from wantads.text.encoder import Encoder

KINDS = ("page", "sentence", *ROLES)
# Every sentence is read, but only the most telling of a very long post are embedded.
MOST_SENTENCES = 48
MOST_TARGETS = {"want": 24, "like": 24, "avoid": 200}
_FAINT = 0.15  # a target that is too unsure to list can still tip the ranking
_PAGE_LENGTH = 6000  # characters


class QueryPart(NamedTuple):
    """The whole page, a sentence or a target."""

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
    signals: Floats  # the reader's, for each part's sentence; for the page, their maximum
    states: Floats  # the reader's last layer
    outlook: Floats  # the guard's answers about the whole page
    text: str
    summaries: Floats | None = None  # in a packed query, in place of the states


class _ScoredPart(NamedTuple):
    part: QueryPart
    confidence: float
    sentences: Sequence[SentenceScores]


def build_queries(pages: Sequence[ReadPage], encoder: Encoder) -> list[PageQuery]:
    """Return each page's query. Every page must have at least one sentence."""
    parts_by_page = [list(_choose_parts(page)) for page in pages]
    texts = list(dict.fromkeys(scored.part.text for parts in parts_by_page for scored in parts))
    vector_of = dict(zip(texts, encoder.embed(texts), strict=True))
    return [
        PageQuery(
            parts=[part for part, _, _ in parts],
            kinds=np.array([KINDS.index(part.kind) for part, _, _ in parts]),
            confidences=np.array([confidence for _, confidence, _ in parts], np.float32),
            vectors=np.array([vector_of[part.text] for part, _, _ in parts]),
            signals=np.array([np.max([s.signals for s in p.sentences], axis=0) for p in parts]),
            states=np.array([np.mean([s.state for s in p.sentences], axis=0) for p in parts]),
            outlook=page.outlook,
            text=page.text,
        )
        for page, parts in zip(pages, parts_by_page, strict=True)
    ]


def _choose_parts(page: ReadPage) -> Iterator[_ScoredPart]:
    distinct = list({scores.text: scores for scores in page.scores}.values())
    yield _ScoredPart(QueryPart(page.text[:_PAGE_LENGTH], "page"), 1.0, distinct)

    by_chance_of_target = sorted(distinct, key=lambda scores: -scores.signals[-len(ROLES) :].max())
    for scores in by_chance_of_target[:MOST_SENTENCES]:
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
    for scores, sentence in zip(page.scores, page.reading.sentences, strict=True):
        for target in sentence.targets or target_spans(scores, _FAINT):
            key = target.text.casefold(), target.role
            if key not in surest or target.confidence > surest[key][0].confidence:
                surest[key] = target, scores
    return sorted(surest.values(), key=lambda mention: -mention[0].confidence)
