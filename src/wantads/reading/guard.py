"""The guard, which judges a whole page from the network's scores for its sentences."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from wantads.core import saved_arrays
from wantads.core.arrays import Floats, sigmoid
from wantads.core.dense_layers import Linear
from wantads.reading.sentence_network import SIGNALS, WEIGHTS

VERSION = 1
QUESTIONS = ("sensitive", "wants or likes something", "rules something out")
# A long post is judged this many sentences at a time, so that a sad ending isn't averaged away.
WINDOW = 20


@dataclass(frozen=True)
class Guard:
    """A logistic regression that answers `QUESTIONS` about a page.

    Attributes:
        answers: Maps the result of `page_features` to a logit for each question.
        threshold: The probability from which a page counts as sensitive.
    """

    answers: Linear
    threshold: float

    def outlook(self, signals: Floats, states: Floats) -> Floats:
        """Return the probability of each of `QUESTIONS`, from the window where it is highest.

        `signals` and `states` have a row for each sentence of the page.
        """
        if not len(signals):
            return np.zeros(len(QUESTIONS), np.float32)
        last = max(len(signals) - WINDOW, 0)
        windows = [slice(start, start + WINDOW) for start in (*range(0, last, WINDOW // 2), last)]
        logits = [self.answers(page_features(signals[part], states[part])) for part in windows]
        return sigmoid(np.max(logits, axis=0))


def page_features(signals: Floats, states: Floats) -> Floats:
    """Summarize the `signals` and `states` of some sentences as one vector for the guard."""
    weights = signals[:, SIGNALS.index("sensitive")] + 0.02
    summaries = [
        signals.mean(axis=0),
        signals.max(axis=0),
        np.sqrt(signals).mean(axis=0),
        np.log1p(signals.sum(axis=0)),
        [np.log(len(signals))],
        states.mean(axis=0),
        (weights / weights.sum()) @ states,
    ]
    return np.concatenate(summaries, dtype=np.float32)


@cache
def shipped_guard() -> Guard:
    """Return the guard that comes with the package."""
    return saved_arrays.load(Guard, WEIGHTS / "guard", VERSION)
