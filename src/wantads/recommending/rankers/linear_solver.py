"""Logistic regression and the linear SVM by Newton's method, for many small problems at once.

The objectives are scikit-learn's at C = 1, on standardized scores: the log loss, or the squared
hinge with the intercept penalized too. The study fits one model a member, and a call into
scikit-learn for each would take most of its time.
"""

import numpy as np

from wantads.core.arrays import Array, Floats, Mask
from wantads.core.dense_layers import Linear

_STEPS, _HALVINGS, _SETTLED = 50, 12, 1e-4


def fit_linears(learner: str, scores: Floats, clicked: Mask, weights: Array) -> Linear:
    """`scores` are problem x score x case, and a case of weight 0 is padding.

    The result has a row of weights and a bias for each problem.
    """
    weights = weights.astype(np.float32)
    shares = (weights / weights.sum(axis=1, keepdims=True))[:, :, None]
    mean = scores @ shares
    centred = scores - mean
    spread = np.sqrt(centred**2 @ shares) + np.float32(1e-6)
    design = np.concatenate([centred / spread, np.ones_like(scores[:, :1])], axis=1)
    found = _minimized(design, np.where(clicked, np.float32(1), np.float32(-1)), weights, learner)
    slopes = (found[:, :-1] / spread[:, :, 0]).astype(np.float32)
    return Linear(slopes, (found[:, -1] - (slopes * mean[:, :, 0]).sum(axis=1)).astype(np.float32))


def _minimized(design: Floats, signs: Floats, weights: Floats, learner: str) -> Array:
    penalty = np.append(np.ones(design.shape[1] - 1), 1e-6 if learner == "lr" else 1)
    signed = design * signs[:, None]

    def measured(signed: Floats, weights: Floats, at: Array) -> list[Array]:
        """The objective, and each case's pull on it and curvature."""
        margins = (at[:, None].astype(np.float32) @ signed)[:, 0]
        if learner == "lr":
            small = np.exp(-np.abs(margins))
            losses, unsure = np.log1p(small) - np.minimum(margins, 0), small / (1 + small)
            pulls, curvatures = np.where(margins > 0, unsure, 1 - unsure), unsure * (1 - unsure)
        else:
            short = np.maximum(1 - margins, 0)
            losses, pulls, curvatures = short**2, 2 * short, np.float32(2) * (short > 0)
        objective = (weights * losses).sum(axis=1, dtype=np.float64) + at**2 @ penalty / 2
        return [objective, weights * pulls, weights * curvatures]

    found, moving = np.zeros(design.shape[:2]), np.arange(len(design))
    if learner == "lr":
        clicks = (weights * (signs > 0)).sum(axis=1)
        found[:, -1] = np.log((clicks + 0.5) / (weights.sum(axis=1) - clicks + 0.5))
    state = measured(signed, weights, found)
    for _ in range(_STEPS):
        at, (objective, pulls, curvatures) = found[moving], state
        gradient = at * penalty - (signed @ pulls[:, :, None])[:, :, 0]
        hessian = (signed * curvatures[:, None]) @ signed.transpose(0, 2, 1) + np.diag(penalty)
        step = np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]
        going = (step * gradient).sum(axis=1) > _SETTLED
        state = measured(signed, weights, at - step)
        for _ in range(_HALVINGS):
            if not (worse := going & (state[0] > objective)).any():
                break
            step[worse] /= 2
            retried = measured(signed[worse], weights[worse], (at - step)[worse])
            for whole, part in zip(state, retried, strict=True):
                whole[worse] = part
        found[moving] = at - step
        if not (going := going & (state[0] < objective)).any():
            break
        if not going.all():
            moving, signed, weights = moving[going], signed[going], weights[going]
            state = [each[going] for each in state]
    return found
