"""Judges a whole page from the network's view of its sentences: above all, is it sensitive?"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from wantads.core import saved_arrays
from wantads.core.arrays import Floats, sigmoid
from wantads.core.dense_layers import Linear
from wantads.reading.sentence_network import WEIGHTS

VERSION = 1
QUESTIONS = ("sensitive", "wants or likes something", "rules something out")
# A long post is judged a stretch at a time, so that a sad ending isn't averaged away.
WINDOW = 20


@dataclass(frozen=True)
class Guard:
    answers: Linear  # page features -> a logit for each of QUESTIONS
    threshold: float

    def outlook(self, signals: Floats, states: Floats) -> Floats:
        """The probability of each of QUESTIONS, where it is highest on the page."""
        if not len(signals):
            return np.zeros(len(QUESTIONS), np.float32)
        last = max(len(signals) - WINDOW, 0)
        windows = [slice(start, start + WINDOW) for start in (*range(0, last, WINDOW // 2), last)]
        logits = [self.answers(page_features(signals[part], states[part])) for part in windows]
        return sigmoid(np.max(logits, axis=0))


def page_features(signals: Floats, states: Floats) -> Floats:
    sensitive = signals[:, 1]
    weights = (sensitive + 0.02) / (sensitive + 0.02).sum()
    summaries = [
        signals.mean(axis=0),
        signals.max(axis=0),
        np.sqrt(signals).mean(axis=0),
        np.log1p(signals.sum(axis=0)),
        [np.log(len(signals))],
        states.mean(axis=0),
        weights @ states,
    ]
    return np.concatenate(summaries, dtype=np.float32)


@cache
def shipped_guard() -> Guard:
    return saved_arrays.load(Guard, WEIGHTS / "guard", VERSION)
