"""Two models of which ads go together: alternating least squares, and EASE (Steck, 2019)."""

import threading
import warnings
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, lapack
from scipy.sparse import csr_matrix

from wantads.core.arrays import Array, Floats, Rows
from wantads.core.parallel import thread_count
from wantads.recommending.sparse_matrix import SparseMatrix

LARGEST_INVERSE = 4000  # rows and columns, 64 MB
_WEIGHTS_KEPT = 2000
_ALS_ROUNDS = 10
_ignoring = threading.Lock()  # two threads in catch_warnings would leave its filter on for good


@dataclass(frozen=True)
class AlsSettings:
    factors: int
    regularization: float
    confidence: float


def fit_als(clicks: SparseMatrix, settings: AlsSettings, seed: int) -> tuple[Floats, Floats]:
    """The members' and the ads' factors. Those without a click are zero."""
    with _ignoring, warnings.catch_warnings(action="ignore"):  # about the GPU and BLAS threads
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
        return np.zeros((len(clicks), 1), np.float32), np.zeros((clicks.width, 1), np.float32)
    model.fit(csr_matrix(clicks.scipy, copy=True), show_progress=False)
    return model.user_factors, model.item_factors


def tempered(clicks: SparseMatrix) -> SparseMatrix:
    """A member who clicks everything says little about which two ads go together."""
    usual = clicks.counts.sum() / max(np.count_nonzero(clicks.counts), 1)
    return clicks.scaled(rows=(clicks.counts / max(usual, 1) + 0.1) ** -0.3)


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

    def factors(self, regularization: float, rows: Rows) -> tuple[SparseMatrix, SparseMatrix]:
        clicks = self._clicks
        if not len(self._kept):
            return clicks.take(rows), SparseMatrix.empty(clicks.width, clicks.width)
        inverse = _inverse(
            self._gram + np.float32(regularization) * np.eye(len(self._gram), dtype=np.float32)
        )
        if not self._by_members:
            return clicks.take(rows), self._spread(-inverse / np.diag(inverse), clicks.width)
        by_ad = self._side.T.tocsr()
        blocks = (by_ad[start : start + 2000] for start in range(0, clicks.width, 2000))
        explained = np.concatenate([(block * (block @ inverse)).sum(axis=1) for block in blocks])
        weights = self._spread(-inverse, len(clicks)).take(rows)
        return weights, clicks.scaled(columns=regularization / np.maximum(1 - explained, 1e-6))

    def _spread(self, weights: Array, size: int) -> SparseMatrix:
        """The largest weights off the diagonal, in the places of the kept rows and columns."""
        np.fill_diagonal(weights, 0)
        largest = np.broadcast_to(np.arange(len(weights)), weights.shape)
        if len(weights) > _WEIGHTS_KEPT:
            largest = np.argpartition(np.abs(weights), -_WEIGHTS_KEPT, axis=1)[:, -_WEIGHTS_KEPT:]
        kept = SparseMatrix.of_lists(
            self._kept[largest], np.take_along_axis(weights, largest, axis=1), size
        )
        places = np.full(size, -1)
        places[self._kept] = np.arange(len(self._kept))
        return kept.take(places)


def _inverse(matrix: Floats) -> Floats:
    upper = np.triu(lapack.spotri(cho_factor(matrix, overwrite_a=True, check_finite=False)[0])[0])
    return np.ascontiguousarray(upper + np.triu(upper, 1).T)
