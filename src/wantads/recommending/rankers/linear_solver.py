"""Logistic regression and the linear SVM by Newton's method, for many small problems at once.

The objectives are scikit-learn's at C = 1, on standardized scores: the log loss, or the squared
hinge with the intercept penalized too. The study fits one model for each member, and a call into
scikit-learn for each would take most of its time.
"""

import numpy as np

from wantads.core.arrays import Array, Floats, Mask
from wantads.core.dense_layers import Linear

_MOST_STEPS, _MOST_HALVINGS, _TOLERANCE = 50, 12, 1e-4


def _log_loss(margins: Array) -> tuple[Array, Array, Array]:
    exponentials = np.exp(-np.abs(margins))
    losses = np.log1p(exponentials) - np.minimum(margins, 0)
    lesser = exponentials / (1 + exponentials)  # the smaller of the two classes' probabilities
    return losses, np.where(margins > 0, lesser, 1 - lesser), lesser * (1 - lesser)


def _squared_hinge(margins: Array) -> tuple[Array, Array, Array]:
    shortfalls = np.maximum(1 - margins, 0)
    return shortfalls**2, 2 * shortfalls, np.float32(2) * (shortfalls > 0)


# Each gives every case's loss, its pull (the slope, negated) and its curvature.
LINEAR_LOSSES = {"lr": _log_loss, "svm": _squared_hinge}


def fit_linears(learner: str, scores: Floats, clicked: Mask, weights: Array) -> Linear:
    """Fit one linear model for each problem, and return a row of weights and a bias for each.

    Args:
        learner: A name in `LINEAR_LOSSES`.
        scores: Problem x score x case.
        clicked: Problem x case.
        weights: Problem x case. A case of weight 0 is padding.
    """
    weights = weights.astype(np.float32)
    shares = (weights / weights.sum(axis=1, keepdims=True))[:, :, None]
    mean = scores @ shares
    centred = scores - mean
    spread = np.sqrt(centred**2 @ shares) + np.float32(1e-6)
    design = np.concatenate([centred / spread, np.ones_like(scores[:, :1])], axis=1)
    solution = _minimize(learner, design, clicked, weights)
    slopes = (solution[:, :-1] / spread[:, :, 0]).astype(np.float32)
    biases = solution[:, -1] - (slopes * mean[:, :, 0]).sum(axis=1)
    return Linear(slopes, biases.astype(np.float32))


def _minimize(learner: str, design: Floats, clicked: Mask, weights: Floats) -> Array:
    """Return each problem's coefficients, the intercept last."""
    signed = design * np.where(clicked, np.float32(1), np.float32(-1))[:, None]
    solution, penalty = np.zeros(design.shape[:2]), np.ones(design.shape[1])
    loss = LINEAR_LOSSES[learner]
    if loss is _log_loss:  # its intercept is all but free, and starts at the log-odds of a click
        penalty[-1] = 1e-6
        clicks = (weights * clicked).sum(axis=1)
        solution[:, -1] = np.log((clicks + 0.5) / (weights.sum(axis=1) - clicks + 0.5))

    def evaluate(signed: Floats, weights: Floats, point: Array) -> list[Array]:
        losses, pulls, curvatures = loss((point[:, None].astype(np.float32) @ signed)[:, 0])
        objective = (weights * losses).sum(axis=1, dtype=np.float64) + point**2 @ penalty / 2
        return [objective, weights * pulls, weights * curvatures]

    unsolved = np.arange(len(design))
    state = evaluate(signed, weights, solution)
    for _ in range(_MOST_STEPS):
        point = solution[unsolved]
        objective, pulls, curvatures = state
        gradient = point * penalty - (signed @ pulls[:, :, None])[:, :, 0]
        hessian = (signed * curvatures[:, None]) @ signed.transpose(0, 2, 1) + np.diag(penalty)
        step = np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]
        improving = (step * gradient).sum(axis=1) > _TOLERANCE
        state = evaluate(signed, weights, point - step)
        for _ in range(_MOST_HALVINGS):
            worse = improving & (state[0] > objective)
            if not worse.any():
                break
            step[worse] /= 2
            retried = evaluate(signed[worse], weights[worse], (point - step)[worse])
            for whole, part in zip(state, retried, strict=True):
                whole[worse] = part
        solution[unsolved] = point - step
        improving &= state[0] < objective
        if not improving.any():
            break
        if not improving.all():
            unsolved, signed, weights = unsolved[improving], signed[improving], weights[improving]
            state = [array[improving] for array in state]
    return solution
