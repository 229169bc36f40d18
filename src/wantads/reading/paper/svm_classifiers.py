"""The blogger paper's reader: linear SVMs on the presence of unigrams (sections 2.1 and 2.2)."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from wantads.core import saved_arrays
from wantads.core.arrays import Floats, Strings
from wantads.core.errors import InputError
from wantads.reading.paper.weak_labels import Labelled
from wantads.reading.readings import Role, Sentence, Sentiment, Target
from wantads.reading.sentence_network import WEIGHTS
from wantads.text.part_of_speech import noun_phrases
from wantads.text.tokenizer import words

VERSION = 1
TOP_FEATURES = 10_000  # the paper's K
CLASSES = {
    "intention": ("non-intentional", "intentional"),
    "identification": ("objective", "subjective"),
    "classification": ("negative", "positive"),
}


@dataclass(frozen=True)
class Svm:
    unigrams: Strings
    weights: Floats
    bias: float

    @cached_property
    def _weight_of(self) -> dict[str, float]:
        return dict(zip(self.unigrams, self.weights.tolist(), strict=True))

    def margin(self, text: str) -> float:
        return self.bias + sum(
            self._weight_of.get(word, 0.0) for word in dict.fromkeys(words(text))
        )

    def __call__(self, text: str) -> bool:
        return self.margin(text) > 0


@dataclass(frozen=True)
class Classifiers:
    intention: Svm
    identification: Svm  # subjective, against objective
    classification: Svm  # positive, against negative

    def read(self, text: str) -> Sentence:
        intent = self.intention(text)
        sentiment: Sentiment = "neutral"
        if self.identification(text):
            sentiment = "positive" if self.classification(text) else "negative"
        role: Role = "want" if intent else "like"
        phrases = noun_phrases(text) if intent or sentiment == "positive" else []
        return Sentence(text, intent, sentiment, targets=tuple(Target(p, role) for p in phrases))

    def save(self, folder: Path) -> None:
        saved_arrays.replace(self, folder, VERSION)


def examples_for(task: str, sentences: Sequence[Labelled]) -> tuple[list[str], list[bool]]:
    """The sentences that have a label for one of the tasks in `CLASSES`, and those labels."""
    if task == "intention":
        pairs = [(s.text, s.intent) for s in sentences if s.intent is not None]
    elif task == "identification":
        pairs = [(s.text, s.sentiment != "neutral") for s in sentences if s.sentiment]
    else:
        opinions = [s for s in sentences if s.sentiment in CLASSES[task]]
        pairs = [(s.text, s.sentiment == "positive") for s in opinions]
    return [text for text, _ in pairs], [label for _, label in pairs]


def fit_svm(task: str, texts: Sequence[str], labels: Sequence[bool], top: int | None) -> Svm:
    """On the `top` unigrams by chi-square, or on all of them."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.svm import LinearSVC

    if len(set(labels)) < 2:
        found = f"only {CLASSES[task][labels[0]]} ones" if labels else "none"
        raise InputError(
            f"The {task} classifier needs both {' and '.join(CLASSES[task])} sentences, "
            f"and the training data has {found}."
        )
    if not any(map(words, texts)):
        raise InputError(f"The sentences for the {task} classifier hold no words.")
    vectorizer = CountVectorizer(analyzer=words, binary=True, dtype=np.float64)
    present, truth = vectorizer.fit_transform(texts), np.array(labels)
    in_class = [np.ravel(present[truth == label].sum(axis=0)) for label in (True, False)]
    scores = chi_square(in_class[0], in_class[1], int(truth.sum()), int((~truth).sum()))
    kept = np.sort(np.argsort(-scores, kind="stable")[:top])
    model = LinearSVC(C=0.05, class_weight="balanced", random_state=0, max_iter=5000)
    model.fit(present[:, kept], truth)
    unigrams = Strings.of(vectorizer.get_feature_names_out()[kept])
    return Svm(unigrams, model.coef_[0].astype(np.float32), float(model.intercept_[0]))


def chi_square(with_a: Floats, with_b: Floats, size_a: int, size_b: int) -> Floats:
    """Of each word's 2x2 table of presence by class. scikit-learn's leaves out the absences."""
    total, present = size_a + size_b, with_a + with_b
    cross = with_a * (size_b - with_b) - with_b * (size_a - with_a)
    return np.asarray(
        total * cross**2 / np.maximum(present * (total - present) * size_a * size_b, 1)
    )


def fit_classifiers(
    sentences: Sequence[Labelled], top: int | None = TOP_FEATURES
) -> tuple[Classifiers, dict[str, int]]:
    """The classifiers, and how many sentences each was fitted on.

    Sentences that carry only one kind of label leave the shipped classifiers for the other.
    """
    counts = {task: len(examples_for(task, sentences)[0]) for task in CLASSES}
    if not any(counts.values()):
        raise InputError("There are no labelled sentences. Give each an intent or a sentiment.")
    svms = {
        field.name: fit_svm(field.name, *examples_for(field.name, sentences), top)
        if counts[field.name] or (field.name == "classification" and counts["identification"])
        else getattr(shipped_classifiers(), field.name)
        for field in fields(Classifiers)
    }
    return Classifiers(**svms), counts


def load_classifiers(folder: Path | None) -> Classifiers:
    return saved_arrays.load(Classifiers, folder, VERSION) if folder else shipped_classifiers()


@cache
def shipped_classifiers() -> Classifiers:
    return saved_arrays.load(Classifiers, WEIGHTS / "classifiers", VERSION)
