"""The fine-tuned network that reads one sentence at a time."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wantads.core.arrays import Floats, sigmoid, softmax
from wantads.reading.readings import ROLES, SENTIMENTS, Role, Sentence, Target
from wantads.text.onnx_network import Network

WEIGHTS = Path(__file__).with_name("weights")
# Stored readings are redone when this changes: raise it with the weights or the rules of reading.
READER_VERSION = "1"
SIGNALS = ("intent", "sensitive", *SENTIMENTS, *ROLES)
_POSITIONS = 512


@dataclass(frozen=True)
class Thresholds:
    """Chosen for F1 on held-out training sentences."""

    intent: float = 0.5
    sensitive: float = 0.5
    opinion: float = 1.0  # by how much an opinion's probability is raised against neutral's
    inside: float = 0.4  # for a word to extend a target
    want: float = 0.5
    like: float = 0.5
    avoid: float = 0.5


class SentenceScores(NamedTuple):
    """The network's answer for a sentence, before any threshold."""

    text: str
    signals: Floats  # probabilities, in the order of SIGNALS
    state: Floats  # the mean of the last layer, which the page's heads read
    words: list[tuple[int, int]]
    inside: Floats  # word x role
    begins: Floats  # the probability that a word starts a target, given that it is in one


def score_sentence(text: str, network: Network) -> SentenceScores:
    encoding = network.tokenizer.encode(text)
    ids = encoding.ids
    ids[_POSITIONS - 1 : -1] = []
    verdicts, tag_logits, state = network.run(ids)
    word_ids, offsets = encoding.word_ids[1 : len(ids) - 1], encoding.offsets[1 : len(ids) - 1]
    firsts = [i for i, word in enumerate(word_ids) if i == 0 or word != word_ids[i - 1]]
    ends = [*firsts[1:], len(word_ids)][: len(firsts)]
    words = [
        (offsets[first][0], offsets[end - 1][1]) for first, end in zip(firsts, ends, strict=True)
    ]
    tags = softmax(tag_logits[1:-1][firsts])
    inside = tags[:, 1::2] + tags[:, 2::2]
    begins = tags[:, 1::2].sum(axis=1) / (inside.sum(axis=1) + 1e-9)
    signals = [sigmoid(verdicts[:2]), softmax(verdicts[2:]), inside.max(axis=0, initial=0)]
    return SentenceScores(text, np.concatenate(signals), state, words, inside, begins)


def apply_thresholds(scores: SentenceScores, thresholds: Thresholds) -> Sentence:
    intent = bool(scores.signals[0] >= thresholds.intent)
    sentiment = np.argmax(scores.signals[2:5] * [1, thresholds.opinion, thresholds.opinion])
    targets = {
        target.text.casefold(): target
        for target in target_spans(scores, thresholds.inside)
        if target.confidence >= getattr(thresholds, target.role)
        and (intent or target.role != "want")
    }
    sensitive = bool(scores.signals[1] >= thresholds.sensitive)
    return Sentence(scores.text, intent, SENTIMENTS[sentiment], sensitive, tuple(targets.values()))


def target_spans(scores: SentenceScores, inside: float) -> Iterator[Target]:
    """Runs of whole words that are probably in a target, each with its likeliest role."""
    chosen = np.flatnonzero(scores.inside.sum(axis=1) >= inside).tolist()
    runs: list[list[int]] = []
    for word in chosen:
        if runs and runs[-1][-1] == word - 1 and scores.begins[word] < 0.6:
            runs[-1].append(word)
        else:
            runs.append([word])
    for run in runs:
        confidences = scores.inside[run].max(axis=0)
        role: Role = ROLES[confidences.argmax()]
        text = scores.text[scores.words[run[0]][0] : scores.words[run[-1]][1]].strip(" ,.-/('\"")
        if any(map(str.isalnum, text)):
            yield Target(text, role, round(float(confidences.max()), 3))


@cache
def shipped_network() -> Network:
    return Network.load(WEIGHTS / "reader.onnx", WEIGHTS / "tokenizer.json")


@cache
def shipped_thresholds() -> Thresholds:
    return Thresholds(**json.loads((WEIGHTS / "thresholds.json").read_text(encoding="utf-8")))
