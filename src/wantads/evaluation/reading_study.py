"""Tables 1 and 2 of the blogger paper, for any labelled sentences."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from wantads.core.errors import InputError
from wantads.evaluation import plots
from wantads.evaluation.measures import precision_recall_f
from wantads.evaluation.report import Report, Row, Section
from wantads.reading.page_reader import score_sentences
from wantads.reading.paper.svm_classifiers import CLASSES, Classifiers, examples_for, fit_svm
from wantads.reading.paper.weak_labels import Labelled
from wantads.reading.sentence_network import SIGNALS, apply_thresholds, shipped_thresholds

FOLDS = 5
NEURAL = "neural reader"
_TABLES = {
    "Table 1: intention recognition": ("intention",),
    "Table 2: sentiment detection": ("identification", "classification"),
}
_NOTE = (
    "Identification tells subjective from objective. Classification tells positive from "
    "negative, on the sentences that are labelled as either. Cross-validated rows are fitted on "
    f"the other {FOLDS - 1} fifths of these sentences."
)
# A method's name, its number of features, and its verdict on each sentence.
Verdicts = tuple[str, int | None, Sequence[bool]]


def evaluate_reading(
    sentences: Sequence[Labelled],
    fitted: Mapping[str, Classifiers],
    training_sets: Mapping[str, Sequence[Labelled]],
    top_features: int,
) -> Report:
    neural = _neural_reader([sentence.text for sentence in sentences])
    rows: dict[str, list[Row]] = {}
    for task in CLASSES:
        texts, truth = examples_for(task, sentences)
        if texts:
            found: list[Verdicts] = [
                (NEURAL, None, [neural(task, text) for text in texts]),
                *_fitted_svms(task, texts, fitted),
                *_trained_svms(task, texts, training_sets, top_features),
                *_cross_validated(task, texts, truth, top_features),
            ]
            rows[task] = [row for each in found for row in _rows(task, truth, each)]
    if not rows:
        raise InputError("There are no labelled sentences. Give each an intent or a sentiment.")
    sections = [
        Section(title, _NOTE if len(tasks) > 1 else "", table, partial(_plot, table))
        for title, tasks in _TABLES.items()
        if (table := [row for task in tasks for row in rows.get(task, [])])
    ]
    return Report("Reading", [_verdict(task, found) for task, found in rows.items()], sections)


def _neural_reader(texts: list[str]) -> Callable[[str, str], bool]:
    scores = score_sentences(set(texts))

    def verdict(task: str, text: str) -> bool:
        sentence, signals = (
            apply_thresholds(scores[text], shipped_thresholds()),
            scores[text].signals,
        )
        if task == "classification":
            return bool(signals[SIGNALS.index("positive")] > signals[SIGNALS.index("negative")])
        return sentence.intent if task == "intention" else sentence.sentiment != "neutral"

    return verdict


def _fitted_svms(
    task: str, texts: list[str], fitted: Mapping[str, Classifiers]
) -> Iterator[Verdicts]:
    for name, classifiers in fitted.items():
        svm = getattr(classifiers, task)
        yield name, len(svm.unigrams), list(map(svm, texts))


def _feature_sets(top: int) -> dict[str, int | None]:
    return {"unigram": None, "chi-square": top}


def _trained_svms(
    task: str, texts: list[str], training_sets: Mapping[str, Sequence[Labelled]], top: int
) -> Iterator[Verdicts]:
    for source, sentences in training_sets.items():
        examples = examples_for(task, sentences)
        for name, size in _feature_sets(top).items() if examples[0] else ():
            try:
                svm = fit_svm(task, *examples, size)
            except InputError as error:
                raise InputError(f"With {source}: {error}") from error
            yield f"{name}, {source}", len(svm.unigrams), list(map(svm, texts))


def _cross_validated(
    task: str, texts: list[str], truth: list[bool], top: int
) -> Iterator[Verdicts]:
    if min(sum(truth), len(truth) - sum(truth)) < FOLDS:
        return
    shuffled = np.random.default_rng(0).permutation(len(texts))
    folds = np.empty(len(texts), int)
    folds[sorted(shuffled.tolist(), key=truth.__getitem__)] = np.arange(len(texts)) % FOLDS
    for name, size in _feature_sets(top).items():
        kept = [np.flatnonzero(folds != fold).tolist() for fold in range(FOLDS)]
        svms = [fit_svm(task, [texts[i] for i in k], [truth[i] for i in k], size) for k in kept]
        found = [svms[fold](text) for fold, text in zip(folds, texts, strict=True)]
        yield f"{name}, cross-validated", len(svms[0].unigrams), found


def _rows(task: str, truth: list[bool], verdicts: Verdicts) -> Iterator[Row]:
    method, features, found = verdicts
    for label, name in enumerate(CLASSES[task]):
        gold = np.array(truth) == label
        measures = precision_recall_f(gold, np.array(found) == label)
        row = {"task": task, "method": method, "features": features, "class": name}
        yield (
            row
            | {"sentences": int(gold.sum())}
            | dict(zip(("precision", "recall", "f"), measures, strict=True))
        )


def _verdict(task: str, rows: list[Row]) -> str:
    mean_f = {
        row["method"]: np.mean([r["f"] for r in rows if r["method"] == row["method"]])
        for row in rows
    }
    neural = mean_f.pop(NEURAL)
    best = max(mean_f, key=mean_f.__getitem__)
    return (
        f"{' or '.join(CLASSES[task]).capitalize()}: the neural reader's mean F is {neural:.2f}, "
        f"and that of the best SVM ({best}) is {mean_f[best]:.2f}."
    )


def _plot(rows: list[Row]) -> str:
    classes = dict.fromkeys(row["class"] for row in rows)
    return plots.bars(
        {f"F, {c}": {r["method"]: r["f"] for r in rows if r["class"] == c} for c in classes}
    )
