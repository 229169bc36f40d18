"""Fits the guard. Its threshold comes from answers on pages that it was not fitted on."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from corpus import FOLDS, Row, folds_of
from wantads.core.arrays import sigmoid
from wantads.core.dense_layers import Linear
from wantads.reading.guard import Guard, page_features
from wantads.reading.sentence_network import SentenceScores

GUARD_RECALL = 0.93  # of sensitive forum posts, out of fold


def fit_guard(pages: list[Row], scores: list[list[SentenceScores]]) -> tuple[Guard, np.ndarray]:
    """Fit the guard on `pages` and their `scores`. Return it, and each outlook out of fold."""
    features = np.array(
        [
            page_features(np.array([s.signals for s in page]), np.array([s.state for s in page]))
            for page in scores
        ]
    )
    answers = np.array([(p["kind"] == "sensitive", bool(p["good"]), bool(p["bad"])) for p in pages])
    # One-line wishes would teach it that a short page is never sensitive.
    usable = np.array([not page.get("seen") and page["group"] != "wish" for page in pages])
    # A false alarm costs most on a page that would welcome an ad, and diaries are few.
    weights = np.array(
        [(3 if p["good"] else 1) * (2 if p["group"] == "diary" else 1) for p in pages]
    )
    folds = folds_of(pages)
    outlooks = np.zeros(answers.shape, np.float32)
    for fold in range(FOLDS):
        rows = usable & (folds != fold)
        outlooks[folds == fold] = sigmoid(
            _logistic(features[rows], answers[rows], weights[rows])(features[folds == fold])
        )
    real = np.array([page["group"] == "forum" for page in pages])
    threshold = float(np.quantile(outlooks[real & answers[:, 0], 0], 1 - GUARD_RECALL))
    model = _logistic(features[usable], answers[usable], weights[usable])
    return Guard(model, round(threshold, 3)), outlooks


def _logistic(features: np.ndarray, answers: np.ndarray, weights: np.ndarray) -> Linear:
    # The hundreds of state features are held back more than the few summaries before them.
    scale = np.where(np.arange(features.shape[1]) < features.shape[1] - 768, 1.0, 0.25)
    scale = scale / (features.std(axis=0) + 1e-3)
    mean = features.mean(axis=0)
    models = [
        LogisticRegression(C=0.05, max_iter=500).fit((features - mean) * scale, column, row_weights)
        for column, row_weights in zip(answers.T, (weights, None, None), strict=True)
    ]
    slopes = np.stack([model.coef_[0] * scale for model in models], axis=1)
    bias = np.array([model.intercept_[0] for model in models]) - mean @ slopes
    return Linear(slopes.astype(np.float32), bias.astype(np.float32))
