"""A learned adjustment of the encoder's space, in which a post lies near the ads it would welcome.

Posts and ads are written differently, so each side has its own linear map. Both maps are kept
close to the identity, which is what lets them serve ads on subjects that training never saw.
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
class AdjustedSpace:
    """The maps from the encoder's space into the adjusted one.

    Attributes:
        page_side: The map for a page and its parts.
        ad_side: The map for ads.
        attention: Maps `part_features` to two logits, for the weight of a part in each of the
            page's `summaries`.
        landmarks: The centre of the ads of each topic that training had.
    """

    page_side: Linear
    ad_side: Linear
    attention: Linear
    landmarks: Floats

    def ads(self, vectors: Floats) -> Floats:
        """Return the adjusted unit vectors of ads, given their `vectors` from the encoder."""
        return unit_rows(self.ad_side(vectors))

    def parts(self, query: PageQuery) -> Floats:
        """Return the adjusted unit vector of each part of `query`."""
        return unit_rows(self.page_side(query.vectors))

    def summaries(self, query: PageQuery) -> Floats:
        """Return two vectors: what the page of `query` wants, and what it has turned against."""
        if query.summaries is not None:
            return query.summaries
        weights = softmax(self.attention(part_features(query)).T)
        return unit_rows(self.page_side(unit_rows(weights @ query.vectors)))

    def for_search(self, vectors: Floats) -> Floats:
        """Return vectors that rank unadjusted ads much as `vectors` rank adjusted ones."""
        return unit_rows(vectors @ self.ad_side.weights.T)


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
