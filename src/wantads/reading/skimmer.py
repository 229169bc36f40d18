"""A cheap pass over a long page, which picks the sentences that are worth the full reader.

It scores every sentence by its tokens alone. The number of picks is bounded, so a longer page costs
little more to read, and gives the guard no more chances for a false alarm.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from wantads.core.arrays import Array, Floats, starts_of

VERSION = 1
READ_WHOLE = 16  # a page with no more sentences than this isn't skimmed
# What a sentence may be picked for, with the most picks for each.
REASONS = {"grave": 4, "wish": 5, "avoid": 4}
_OPENING = 2
_CENTRAL = 2


@dataclass(frozen=True)
class Skimmer:
    """A logistic regression from a sentence's tokens to what the full reader would find in it.

    Attributes:
        weights: By token and reason, in half precision.
        thresholds: For each of `REASONS`, the sum of weights from which a sentence may be picked.
    """

    weights: Array
    thresholds: Floats

    def scores(self, token_ids: Sequence[Sequence[int]]) -> Floats:
        """Return, by sentence and reason, the weights of the sentence's distinct tokens, summed."""
        distinct = [set(ids) for ids in token_ids]
        weights = self.weights[list(chain.from_iterable(distinct))].astype(np.float32)
        return np.add.reduceat(weights, starts_of(map(len, distinct))[:-1])

    def pick(
        self, sentences: Sequence[str], token_ids: Sequence[Sequence[int]], key_words: Sequence[str]
    ) -> list[int]:
        """Return the positions of the sentences to read, in order.

        They are the opening, the last, those with the most `key_words`, and those that score best.
        """
        picks = {*range(_OPENING), len(sentences) - 1}
        lowered = [sentence.lower() for sentence in sentences]
        centrality = [
            sum(word in text for word in key_words) / (len(text) + 150) for text in lowered
        ]
        picks.update(np.argsort(-np.array(centrality), kind="stable")[:_CENTRAL].tolist())
        margins = self.scores(token_ids) - self.thresholds
        for column, most in zip(margins.T, REASONS.values(), strict=True):
            best = np.argsort(-column, kind="stable")[:most]
            picks.update(best[column[best] >= 0].tolist())
        return sorted(picks)
