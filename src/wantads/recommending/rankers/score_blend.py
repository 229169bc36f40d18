"""The default's ranker: linear in each score and its logarithm, fitted by a softmax over a
member's candidates. It starts from weights that suit most logs, so that a few clicks are enough.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows
from wantads.recommending.rankers.candidate_pool import Pool


class Signal(NamedTuple):
    prior: float  # weight
    candidates: int
    why: str
    cosine: bool = False  # already on one scale for every member


_LIKE_YOURS = "similar to an ad that this member clicked"
_OTHERS = "clicked by members with similar clicks"
_CIRCLE = "clicked in the circle that this member visits"
SIGNALS = {
    "cbf": Signal(1.5, 20, _LIKE_YOURS, cosine=True),
    "cf": Signal(0.1, 0, _OTHERS),
    "sf": Signal(0.2, 0, _CIRCLE),
    "cbcf": Signal(0.1, 0, _OTHERS),
    "sfcf": Signal(0.1, 0, _OTHERS),
    "als": Signal(1.0, 60, _OTHERS),
    "ease": Signal(1.0, 60, _OTHERS),
    "similar members": Signal(0.5, 30, _OTHERS),
    "similar ads": Signal(1.0, 30, "often clicked with ads that this member clicked"),
    "embedding": Signal(2.0, 15, _LIKE_YOURS, cosine=True),
    "wishes": Signal(
        8.0, 15, "close to this member's interests, or to what their posts want", cosine=True
    ),
    "friends": Signal(0.5, 20, _CIRCLE),
    "group": Signal(1.0, 20, "popular with members who have similar details"),
    "popular": Signal(0.3, 15, "popular on this site"),
    "recent": Signal(0.5, 30, "popular lately"),
    "trending": Signal(0.5, 30, "popular lately"),
}
_PRIOR = np.array([[signal.prior, 0.0] for signal in SIGNALS.values()], np.float32)
_STIFFNESS = 2.0  # how strongly the weights are held to the prior
_FLOOR = 0.03  # of a scaled score, under the logarithm


def pool_sizes(top: int) -> dict[str, int]:
    return {
        name: max(signal.candidates, top) for name, signal in SIGNALS.items() if signal.candidates
    }


@dataclass(frozen=True)
class Blend:
    weights: Floats  # signal x (the scaled score, its logarithm)

    @classmethod
    def prior(cls) -> "Blend":
        return cls(_PRIOR)

    @classmethod
    def single(cls, name: str, kept: tuple[str, ...] = ()) -> "Blend":
        """One score alone, with a trace of the others to order what it can't tell apart."""
        weights = _PRIOR * np.array([[1 if each in kept else 1e-3] for each in SIGNALS], np.float32)
        weights[list(SIGNALS).index(name), 0] = 1
        return cls(weights)

    def contributions(self, pool: Pool) -> dict[str, Floats]:
        return {
            name: self.weights[i, 0] * plain + self.weights[i, 1] * log
            for i, name, plain, log in _features(pool)
        }

    def __call__(self, pool: Pool) -> Floats:
        return sum(self.contributions(pool).values(), np.zeros(pool.ads.shape, np.float32))


def _features(pool: Pool) -> Iterator[tuple[int, str, Floats, Array]]:
    """Scores are scaled by each member's highest. One that is zero throughout is left out."""
    for position, (name, signal) in enumerate(SIGNALS.items()):
        if name in pool.scores and (scores := pool.scores[name]).any():
            if not signal.cosine:
                scores = scores / np.maximum(
                    np.abs(scores).max(axis=1, keepdims=True), np.float32(1e-20)
                )
            yield (
                position,
                name,
                scores,
                np.log1p(np.maximum(scores, 0) / np.float32(_FLOOR)) / np.float32(3),
            )


def fit_blend(pool: Pool, hits: Mask, relevant: Rows) -> Blend:
    """Newton's method: the loss is convex, and there are only some thirty weights."""
    members = np.flatnonzero(hits.any(axis=1))
    pool = pool.take(members)
    found = list(_features(pool))
    if not found:
        return Blend.prior()
    used = [position for position, *_ in found]
    features = np.stack([each for _, _, *pair in found for each in pair], axis=-1)
    # A member with many clicks counts for more, but not in proportion.
    wanted = (hits[members] / np.sqrt(relevant[members])[:, None]).astype(np.float32)
    weights = _PRIOR.copy()
    weights[used] = _minimized(features, wanted, pool.ads >= 0, _PRIOR[used].ravel()).reshape(-1, 2)
    return Blend(weights)


def _minimized(features: Floats, wanted: Floats, present: Mask, prior: Floats) -> Array:
    flat, totals = features.reshape(-1, len(prior)), wanted.sum(axis=1, keepdims=True)

    def loss_and_shares(weights: Array) -> tuple[float, Floats]:
        logits = np.where(
            present, (flat @ weights.astype(np.float32)).reshape(wanted.shape), np.float32(-1e9)
        )
        logits -= logits.max(axis=1, keepdims=True)
        raised = np.exp(logits)
        sums = raised.sum(axis=1, keepdims=True)
        loss = -(wanted * (logits - np.log(sums))).sum(dtype=np.float64)
        return float(loss + _STIFFNESS * ((weights - prior) ** 2).sum()), raised / sums

    weights = prior.astype(np.float64)
    loss, shares = loss_and_shares(weights)
    for _ in range(12):
        gradient = (shares * totals - wanted).ravel() @ flat + 2 * _STIFFNESS * (weights - prior)
        means = np.matmul(shares[:, None, :], features)[:, 0] * np.sqrt(totals)
        spread = flat * np.sqrt(shares * totals).reshape(-1, 1)
        hessian = spread.T @ spread - means.T @ means + 2 * _STIFFNESS * np.eye(len(prior))
        step = np.linalg.solve(hessian, gradient)
        for size in 0.5 ** np.arange(8):
            new_loss, new_shares = loss_and_shares(weights - size * step)
            if new_loss < loss:
                break
        else:
            break
        weights, shares, gain, loss = weights - size * step, new_shares, loss - new_loss, new_loss
        if gain < 1e-4 * loss:
            break
    return weights
