"""Chooses the reader's thresholds for F1 on held-out training sentences."""

from dataclasses import fields, replace

import numpy as np

from corpus import Example
from wantads.evaluation.measures import precision_recall_f
from wantads.reading.readings import ROLES, SENTIMENTS, Sentence
from wantads.reading.sentence_network import SentenceScores, Thresholds, apply_thresholds
from wantads.text.tokenizer import words


def choose_thresholds(examples: list[Example], scores: list[SentenceScores]) -> Thresholds:
    """Choose the thresholds one at a time, for the `scores` of labelled `examples`.

    Each curve is smoothed first, because its peak on so few sentences is noise.
    """
    chosen = Thresholds()
    for field in fields(Thresholds):
        grid = np.geomspace(0.5, 2.5, 15) if field.name == "opinion" else np.linspace(0.1, 0.8, 15)
        trials = [replace(chosen, **{field.name: round(float(value), 2)}) for value in grid]
        totals = [
            sum(f1_scores(examples, [apply_thresholds(s, t) for s in scores]).values())
            for t in trials
        ]
        chosen = trials[2 + int(np.argmax(np.convolve(totals, [1, 2, 3, 2, 1], "valid")))]
    return chosen


def f1_scores(examples: list[Example], predicted: list[Sentence]) -> dict[str, float]:
    """Return the F1 of the `predicted` sentences against `examples`, for each kind of label."""

    def f1(name: str, label: object) -> float:
        truth, said = ([getattr(each, name) == label for each in x] for x in (examples, predicted))
        return precision_recall_f(truth, said)[2]

    return {
        "intent": f1("intent", True),
        "sentiment": float(np.mean([f1("sentiment", label) for label in SENTIMENTS])),
        "sensitive": f1("sensitive", True),
    } | {role: _target_f1(examples, predicted, role) for role in ROLES}


def _target_f1(examples: list[Example], predicted: list[Sentence], role: str) -> float:
    """A found target is right if it shares half its words, and half of a labelled one's."""
    right = total = 0
    for example, sentence in zip(examples, predicted, strict=True):
        gold = [set(words(example.text[a:b])) for a, b, kind in example.spans if kind == role]
        said = [set(words(target.text)) for target in sentence.targets if target.role == role]
        total += len(gold) + len(said)
        for ours in said:
            for theirs in gold:
                if 2 * len(ours & theirs) >= max(len(ours), len(theirs)):
                    gold.remove(theirs)
                    right += 1
                    break
    return 2 * right / max(total, 1)
