"""A page made ready for matching: its sentences and targets as vectors, with the reader's view."""

from collections.abc import Sequence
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
_FAINT = 0.15  # a target too unsure to show can still tip the blend
_PAGE_LENGTH = 6000  # characters


class QueryPart(NamedTuple):
    """The whole page, a sentence or a target."""

    text: str
    kind: str
    sentence: str | None = None
    shown: bool = True  # whether the reading lists it


@dataclass(frozen=True)
class PageQuery:
    parts: Sequence[QueryPart]
    kinds: Array  # positions in KINDS
    confidences: Floats
    vectors: Floats
    signals: Floats  # of each part's sentence, and for the page their maximum
    states: Floats
    outlook: Floats
    text: str
    summaries: Floats | None = None  # in a stored query, in place of the states


def build_queries(pages: Sequence[ReadPage], encoder: Encoder) -> list[PageQuery]:
    """Each page must have a sentence."""
    chosen = [_parts_of(page) for page in pages]
    texts = {part.text: None for parts in chosen for part, _, _ in parts}
    row_of = {text: row for row, text in enumerate(texts)}
    vectors = encoder.embed(list(texts))
    return [
        PageQuery(
            [part for part, _, _ in parts],
            np.array([KINDS.index(part.kind) for part, _, _ in parts]),
            np.array([confidence for _, confidence, _ in parts], np.float32),
            vectors[[row_of[part.text] for part, _, _ in parts]],
            np.array([np.max([s.signals for s in scores], axis=0) for _, _, scores in parts]),
            np.array([np.mean([s.state for s in scores], axis=0) for _, _, scores in parts]),
            page.outlook,
            page.text,
        )
        for page, parts in zip(pages, chosen, strict=True)
    ]


def _parts_of(page: ReadPage) -> list[tuple[QueryPart, float, Sequence[SentenceScores]]]:
    distinct = list({scores.text: scores for scores in page.scores}.values())
    telling = sorted(distinct, key=lambda s: -s.signals[-len(ROLES) :].max())[:MOST_SENTENCES]
    shown = {(target.text.casefold(), target.role) for target in page.reading.targets}
    found: dict[tuple[str, str], tuple[Target, SentenceScores]] = {}
    for scores, sentence in zip(page.scores, page.reading.sentences, strict=True):
        faint = [] if sentence.targets else target_spans(scores, _FAINT)
        for target in (*sentence.targets, *faint):
            key = target.text.casefold(), target.role
            if key not in found or target.confidence > found[key][0].confidence:
                found[key] = target, scores
    surest = sorted(found.items(), key=lambda item: -item[1][0].confidence)
    return [
        (QueryPart(page.text[:_PAGE_LENGTH], "page"), 1.0, distinct),
        *((QueryPart(s.text, "sentence", s.text), 1.0, [s]) for s in telling),
        *(
            (QueryPart(target.text, role, scores.text, key in shown), target.confidence, [scores])
            for role in ROLES
            for key, (target, scores) in [i for i in surest if i[0][1] == role][
                : MOST_TARGETS[role]
            ]
        ),
    ]
