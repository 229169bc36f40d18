"""Two models of which ads go together: alternating least squares (ALS), and EASE (Steck, 2019)."""

import threading
import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, lapack
from scipy.sparse import csr_matrix

from wantads.core.arrays import Array, Floats, Rows
from wantads.core.parallel import thread_count
from wantads.recommending.scorers.score_kinds import DenseScores, SparseScores, at_places
from wantads.recommending.sparse_matrix import SparseMatrix

LARGEST_INVERSE = 4000  # rows and columns, 64 MB
_WEIGHTS_KEPT = 2000
_ALS_ROUNDS = 10
_warnings_lock = threading.Lock()  # two threads in catch_warnings would leave its filter on


@dataclass(frozen=True)
class AlsSettings:
    """The length of the factors, their penalty, and how much more a click counts than no click."""

    factors: int
    regularization: float
    confidence: float


class LatentSettings(NamedTuple):
    """The settings of ALS, and the regularization of EASE."""

    als: AlsSettings
    ease: float


class LatentFactors(NamedTuple):
    """The scores of ALS and of EASE for some members."""

    als: DenseScores
    ease: SparseScores


def fit_latent_factors(
    clicks: SparseMatrix, rows: Rows, settings: LatentSettings, seed: int
) -> LatentFactors:
    """Fit both models to all `clicks`, and return their scores for the members in `rows`."""
    als = fit_als(clicks, settings.als, seed).take(rows)
    return LatentFactors(als, Ease(damp_heavy_clickers(clicks)).scores(settings.ease, rows))


def fit_als(clicks: SparseMatrix, settings: AlsSettings, seed: int) -> DenseScores:
    """Fit ALS to `clicks`. The factors of a member or an ad without a click are zero."""
    with _warnings_lock, warnings.catch_warnings(action="ignore"):  # about the GPU and BLAS threads
        from implicit.cpu.als import AlternatingLeastSquares

        model = AlternatingLeastSquares(
            settings.factors,
            settings.regularization,
            settings.confidence,
            iterations=_ALS_ROUNDS,
            num_threads=thread_count(),
            random_state=seed,
        )
    if not len(clicks.values):
        members = np.zeros((len(clicks), 1), np.float32)
        return DenseScores(members, np.zeros((clicks.width, 1), np.float32))
    model.fit(csr_matrix(clicks.scipy, copy=True), show_progress=False)
    return DenseScores(model.user_factors, model.item_factors)


def damp_heavy_clickers(clicks: SparseMatrix) -> SparseMatrix:
    """Weigh down the `clicks` of members who click a lot: they say less of what goes together."""
    mean_count = clicks.counts.sum() / max(np.count_nonzero(clicks.counts), 1)
    return clicks.scale_rows((clicks.counts / max(mean_count, 1) + 0.1) ** -0.3)


class Ease:
    """With X the clicks and P = (XᵀX + λI)⁻¹, an unclicked ad scores -(XP)[u, a] / P[a, a].

    Only the smaller side is inverted, since XP = (XXᵀ + λI)⁻¹X. When both are too large, the
    most clicked ads are kept. Either way the scores are ``left @ right``, and each row of the
    inverse keeps its largest weights.
    """

    def __init__(self, clicks: SparseMatrix) -> None:
        self._clicks = clicks
        popularity = clicks.column_sums()
        members, ads = np.flatnonzero(clicks.counts), np.flatnonzero(popularity)
        self._by_members = len(members) < min(len(ads), LARGEST_INVERSE)
        popular = np.sort(ads[np.argsort(-popularity[ads], kind="stable")[:LARGEST_INVERSE]])
        self._kept = members if self._by_members else popular
        self._side = (clicks if self._by_members else clicks.transposed).take(self._kept).scipy
        self._gram = (self._side @ self._side.T).toarray()

    def scores(self, regularization: float, rows: Rows) -> SparseScores:
        """Return the scores of the members in `rows`, with `regularization` as λ."""
        clicks = self._clicks
        if not len(self._kept):
            return SparseScores(clicks.take(rows), SparseMatrix.empty(clicks.width, clicks.width))
        inverse = _invert(self._gram + regularization * np.eye(len(self._gram), dtype=np.float32))
        if not self._by_members:
            weights = self._largest_weights(-inverse / np.diag(inverse), clicks.width)
            return SparseScores(clicks.take(rows), weights)
        by_ad = self._side.T.tocsr()
        blocks = (by_ad[start : start + 2000] for start in range(0, clicks.width, 2000))
        explained = np.concatenate([(block * (block @ inverse)).sum(axis=1) for block in blocks])
        scaled = clicks.scale_columns(regularization / np.maximum(1 - explained, 1e-6))
        return SparseScores(self._largest_weights(-inverse, len(clicks)).take(rows), scaled)

    def _largest_weights(self, weights: Array, size: int) -> SparseMatrix:
        """Return the largest weights off the diagonal, at the kept rows and columns."""
        np.fill_diagonal(weights, 0)
        largest = np.broadcast_to(np.arange(len(weights)), weights.shape)
        if len(weights) > _WEIGHTS_KEPT:
            largest = np.argpartition(np.abs(weights), -_WEIGHTS_KEPT, axis=1)[:, -_WEIGHTS_KEPT:]
        kept = SparseMatrix.of_lists(self._kept[largest], at_places(weights, largest), size)
        return kept.placed_at(self._kept, size)


def _invert(matrix: Floats) -> Floats:
    upper = np.triu(lapack.spotri(cho_factor(matrix, overwrite_a=True, check_finite=False)[0])[0])
    return np.ascontiguousarray(upper + np.triu(upper, 1).T)
