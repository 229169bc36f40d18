"""A learned adjustment of the encoder's space, in which a post lies near the ads it would welcome.

Posts and ads are written differently, so each side has its own map: a linear one that is kept close
to the identity, plus a small correction. The gain is on subjects like those that training saw. So
the relevance model is also told how familiar an ad is, and can rely on the encoder's own space.
"""

from dataclasses import dataclass

import numpy as np

from wantads.core.arrays import Floats, softmax, unit_rows
from wantads.core.dense_layers import Linear
from wantads.matching.default.page_query import KINDS, PageQuery
from wantads.reading.skimmer import READ_WHOLE
from wantads.reading.subjects import SUBJECT_KINDS

LONGEST_KNOWN = 150  # sentences; training saw few longer pages


@dataclass(frozen=True)
class SideMap:
    """One side's map: a `linear` one, and a `correction` from the hidden layer that both share."""

    linear: Linear
    correction: Floats


@dataclass(frozen=True)
class AdjustedSpace:
    """The maps from the encoder's space into the adjusted one.

    Attributes:
        hidden: The layer from which both sides' corrections are computed.
        page_side: The map for a page and its parts.
        ad_side: The map for ads.
        attention: Maps `part_features` to two logits, for the weight of a part in each of the
            page's `summaries`.
        landmarks: The centre of the ads of each topic that training had, in this space.
        plain_landmarks: The same in the encoder's space.
    """

    hidden: Linear
    page_side: SideMap
    ad_side: SideMap
    attention: Linear
    landmarks: Floats
    plain_landmarks: Floats

    def ads(self, vectors: Floats) -> Floats:
        """Return the adjusted unit vectors of ads, given their `vectors` from the encoder."""
        return self._apply(self.ad_side, vectors)

    def parts(self, query: PageQuery) -> Floats:
        """Return the adjusted unit vector of each part of `query`."""
        return self._apply(self.page_side, query.vectors)

    def summaries(self, query: PageQuery) -> Floats:
        """Return two vectors: what the page of `query` wants, and what it has turned against."""
        if query.summaries is not None:
            return query.summaries
        weights = softmax(self.attention(part_features(query)).T)
        return self._apply(self.page_side, unit_rows(weights @ query.vectors))

    def for_search(self, vectors: Floats) -> Floats:
        """Return vectors that rank unadjusted ads much as `vectors` rank adjusted ones."""
        return unit_rows(vectors @ self.ad_side.linear.weights.T)

    def familiarity(self, vectors: Floats) -> Floats:
        """Return how near each of the encoder's `vectors` is to a subject that training saw."""
        return np.asarray((vectors @ self.plain_landmarks.T).max(axis=1))

    def _apply(self, side: SideMap, vectors: Floats) -> Floats:
        return unit_rows(
            side.linear(vectors) + np.maximum(self.hidden(vectors), 0) @ side.correction
        )


def part_features(query: PageQuery) -> Floats:
    """Return a row of features for each part of `query`.

    It has the reader's signals and a few facts about the part, in separate columns for each kind
    of part, and then the reader's hidden state.
    """
    on_subject = query.vectors @ query.vectors[: len(SUBJECT_KINDS)].mean(axis=0)
    is_long = query.length > READ_WHOLE
    features = np.column_stack(
        [
            np.ones(len(query.parts)),
            np.log(query.confidences),
            np.log([len(part.text) for part in query.parts]) - 3,
            [query.text.startswith(part.sentence or "\0") for part in query.parts],  # it is first
            np.full(len(query.parts), np.log(min(query.length, LONGEST_KNOWN)) - 2),
            np.full(len(query.parts), is_long),
            3 * on_subject,
            3 * on_subject * is_long,
            query.signals,
        ]
    )
    by_kind = np.eye(len(KINDS))[query.kinds][:, :, None] * features[:, None, :]
    return np.hstack([by_kind.reshape(len(features), -1), query.states], dtype=np.float32)
