"""A learned adjustment of the encoder's space, in which a post lies near the ads it would welcome.

Posts and ads are written differently, so each side has its own linear map. Both maps are kept
close to the identity, which is what lets them serve ads on subjects that training never saw.
"""

from dataclasses import dataclass

import numpy as np

from wantads.core.arrays import Floats, softmax, unit_rows
from wantads.core.dense_layers import Linear
from wantads.matching.default.page_query import KINDS, PageQuery


@dataclass(frozen=True)
class AdjustedSpace:
    page_side: Linear
    ad_side: Linear
    attention: Linear  # a part's features -> its say in what is wanted, and in what is not

    def ads(self, vectors: Floats) -> Floats:
        return unit_rows(self.ad_side(vectors))

    def parts(self, query: PageQuery) -> Floats:
        return unit_rows(self.page_side(query.vectors))

    def summaries(self, query: PageQuery) -> Floats:
        """Two vectors: what the page as a whole wants, and what it has turned against."""
        if query.summaries is not None:
            return query.summaries
        weights = softmax(self.attention(part_features(query)).T)
        return unit_rows(self.page_side(unit_rows(weights @ query.vectors)))

    def for_search(self, vectors: Floats) -> Floats:
        """Vectors that rank the index's unadjusted ads much as `vectors` rank adjusted ones."""
        return unit_rows(vectors @ self.ad_side.weights.T)


def part_features(query: PageQuery) -> Floats:
    """The reader's signals, apart for each kind of part, then its hidden state."""
    sentences = np.count_nonzero(query.kinds == KINDS.index("sentence"))
    own = np.column_stack(
        [
            np.ones(len(query.parts)),
            np.log(query.confidences),
            np.log([len(part.text) for part in query.parts]) - 3,
            [query.text.startswith(part.sentence or "\0") for part in query.parts],
            np.full(len(query.parts), np.log(sentences) - 2),
            query.signals,
        ]
    )
    by_kind = np.eye(len(KINDS))[query.kinds][:, :, None] * own[:, None, :]
    return np.hstack([by_kind.reshape(len(own), -1), query.states], dtype=np.float32)
