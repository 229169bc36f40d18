"""The blogger paper's reader: linear SVMs on the presence of unigrams (sections 2.1 and 2.2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from wantads.core import saved_arrays
from wantads.core.arrays import Floats, Strings
from wantads.core.errors import InputError
from wantads.core.files import PathLike
from wantads.reading.paper.weak_labels import LabelledSentence
from wantads.reading.readings import Role, Sentence, Sentiment, Target
from wantads.reading.sentence_network import WEIGHTS
from wantads.text.part_of_speech import noun_phrases
from wantads.text.tokenizer import words

VERSION = 1
TOP_FEATURES = 10_000  # the paper's K
# The paper's three tasks, each with its classes for the labels False and True.
CLASSES = {
    "intention": ("non-intentional", "intentional"),
    "identification": ("objective", "subjective"),
    "classification": ("negative", "positive"),
}


@dataclass(frozen=True)
class Svm:
    """A linear classifier of sentences, with one of `weights` for each of `unigrams`."""

    unigrams: Strings
    weights: Floats
    bias: float

    @cached_property
    def _weight_of(self) -> dict[str, float]:
        return dict(zip(self.unigrams, self.weights.tolist(), strict=True))

    def __call__(self, text: str) -> bool:
        """Return the label of the sentence `text`. A repeated word counts once."""
        present = dict.fromkeys(words(text))
        return self.bias + sum(self._weight_of.get(word, 0.0) for word in present) > 0


@dataclass(frozen=True)
class Classifiers:
    """An SVM for each of the paper's tasks.

    Attributes:
        intention: Says whether a sentence states an intention.
        identification: Says whether a sentence is subjective.
        classification: Says whether a subjective sentence is positive.
    """

    intention: Svm
    identification: Svm
    classification: Svm

    def read(self, text: str) -> Sentence:
        """Classify the sentence `text`. If it wants or likes, its noun phrases are the targets."""
        intent = self.intention(text)
        sentiment: Sentiment = "neutral"
        if self.identification(text):
            sentiment = "positive" if self.classification(text) else "negative"
        role: Role = "want" if intent else "like"
        phrases = noun_phrases(text) if intent or sentiment == "positive" else []
        return Sentence(text, intent, sentiment, targets=tuple(Target(p, role) for p in phrases))

    def save(self, folder: Path) -> None:
        """Write the SVMs to `folder`, in place of any that are there.

        Raises:
            InputError: The folder holds other files.
        """
        saved_arrays.replace(self, folder, VERSION)


def task_examples(task: str, sentences: Sequence[LabelledSentence]) -> tuple[list[str], list[bool]]:
    """Return the texts of the `sentences` that have a label for `task`, and those labels."""
    if task == "intention":
        pairs = [(s.text, s.intent) for s in sentences if s.intent is not None]
    elif task == "identification":
        pairs = [(s.text, s.sentiment != "neutral") for s in sentences if s.sentiment]
    else:
        opinions = [s for s in sentences if s.sentiment in CLASSES[task]]
        pairs = [(s.text, s.sentiment == "positive") for s in opinions]
    return [text for text, _ in pairs], [label for _, label in pairs]


def count_examples(sentences: Sequence[LabelledSentence]) -> dict[str, int]:
    """Return how many of `sentences` have a label, by task.

    Raises:
        InputError: No sentence has a label.
    """
    counts = {task: len(task_examples(task, sentences)[0]) for task in CLASSES}
    if not any(counts.values()):
        raise InputError("There are no labelled sentences. Give each an intent or a sentiment.")
    return counts


def fit_svm(task: str, texts: Sequence[str], labels: Sequence[bool], top: int | None) -> Svm:
    """Fit the SVM of `task` on the `top` unigrams of `texts` by chi-square, or for None on all.

    Raises:
        InputError: `labels` lacks one of the two classes, or `texts` has no words.
    """
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.svm import LinearSVC

    if len(set(labels)) < 2:
        available = f"only {CLASSES[task][labels[0]]} ones" if labels else "none"
        raise InputError(
            f"The {task} classifier needs both {' and '.join(CLASSES[task])} sentences, "
            f"and the training data has {available}."
        )
    if not any(map(words, texts)):
        raise InputError(f"The sentences for the {task} classifier hold no words.")
    vectorizer = CountVectorizer(analyzer=words, binary=True, dtype=np.float64)
    present = vectorizer.fit_transform(texts)
    truth = np.array(labels)
    scores = chi_square(truth @ present, ~truth @ present, sum(labels), labels.count(False))
    kept = np.sort(np.argsort(-scores, kind="stable")[:top])
    model = LinearSVC(C=0.05, class_weight="balanced", random_state=0, max_iter=5000)
    model.fit(present[:, kept], truth)
    unigrams = Strings.of(vectorizer.get_feature_names_out()[kept])
    return Svm(unigrams, model.coef_[0].astype(np.float32), float(model.intercept_[0]))


def chi_square(with_a: Floats, with_b: Floats, size_a: int, size_b: int) -> Floats:
    """Return the chi-square statistic of each word's 2x2 table of presence by class.

    The two classes have `size_a` and `size_b` sentences, of which `with_a` and `with_b` hold the
    word. The function of scikit-learn would leave out the sentences that lack it.
    """
    total = size_a + size_b
    present = with_a + with_b
    cross = with_a * (size_b - with_b) - with_b * (size_a - with_a)
    margins = present * (total - present) * size_a * size_b
    return np.asarray(total * cross**2 / np.maximum(margins, 1))


def fit_classifiers(
    sentences: Sequence[LabelledSentence], top: int | None = TOP_FEATURES
) -> tuple[Classifiers, dict[str, int]]:
    """Fit the three SVMs on `sentences`, each with `top` unigrams.

    If no sentence has an intent, or none has a sentiment, the shipped SVMs are kept for that.

    Returns:
        The classifiers, and the number of sentences that each was fitted on.

    Raises:
        InputError: No sentence has a label, or a task has sentences of one class only.
    """
    counts = count_examples(sentences)
    svms = {}
    for task in CLASSES:
        # The two steps of sentiment detection are replaced together or not at all.
        if counts["identification" if task == "classification" else task]:
            svms[task] = fit_svm(task, *task_examples(task, sentences), top)
        else:
            svms[task] = getattr(shipped_classifiers(), task)
    return Classifiers(**svms), counts


def load_classifiers(folder: PathLike | None) -> Classifiers:
    """Return the SVMs that were saved in `folder`, or for None the shipped ones.

    Raises:
        ModelError: The saved files are missing or damaged.
    """
    if not folder:
        return shipped_classifiers()
    return saved_arrays.load(Classifiers, Path(folder), VERSION)


@cache
def shipped_classifiers() -> Classifiers:
    """Return the SVMs that come with the package."""
    return load_classifiers(WEIGHTS / "classifiers")
