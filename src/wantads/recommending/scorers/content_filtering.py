"""Content-based filtering (click paper, equation 1), and its counterpart on embeddings.

A term's weight is its count times log(ads / ads that hold it). A member's profile is the sum of
the weights of the ads they clicked, and the score is the cosine of profile and ad.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from wantads.core.arrays import Array, Floats, unit_rows
from wantads.core.dense_layers import Linear
from wantads.recommending.scorers import search_bounds
from wantads.recommending.scorers.score_kinds import BoundedScores, SparseScores
from wantads.recommending.sparse_matrix import SparseMatrix
from wantads.text.tokenizer import ChineseUnits, Tokenizer

_FULL_VECTORS = 1000  # ads; beyond this, vectors are cut to their main directions
_DIRECTIONS = 96
_tokenizer = cache(Tokenizer)


@dataclass(frozen=True)
class TfIdf:
    chinese: ChineseUnits
    terms: Array
    idf: Floats
    ads: SparseMatrix
    by_term: SparseMatrix  # of unit ads
    unit_ads: SparseMatrix | None = None  # for a large log, in which `by_term` is cut short

    @classmethod
    def fit(cls, texts: Sequence[str], chinese: ChineseUnits, members: int = 0) -> Self:
        starts, keys = _tokenizer(chinese).keys(texts)
        terms, columns = np.unique(keys, return_inverse=True)
        rows = np.repeat(np.arange(len(texts)), np.diff(starts))
        counts = SparseMatrix.of_entries(
            rows, columns, np.ones(len(keys)), (len(texts), len(terms))
        )
        idf = np.log(len(texts) / np.bincount(counts.columns, minlength=len(terms)))
        ads = SparseMatrix.of(counts.scaled(columns=idf).scipy)
        whole, unit = (chinese, terms, idf.astype(np.float32), ads), ads.unit_rows()
        if search_bounds.is_large(members):
            return cls(*whole, unit.transposed.strongest(search_bounds.ADS_A_TERM), replace(unit))
        return cls(*whole, unit.transposed)

    def weights_of(self, texts: Sequence[str]) -> SparseMatrix:
        """For stated interests. Terms that no ad holds are left out."""
        starts, keys = _tokenizer(self.chinese).keys(texts)
        known = np.isin(keys, self.terms)
        rows, columns = (
            np.repeat(np.arange(len(texts)), np.diff(starts))[known],
            np.searchsorted(self.terms, keys[known]),
        )
        return SparseMatrix.of_entries(
            rows, columns, self.idf[columns], (len(texts), len(self.terms))
        )

    def cbf(self, clicks: SparseMatrix, stated: SparseMatrix) -> SparseScores | BoundedScores:
        """A member with no clicks has their stated interests as profile (section 4.6)."""
        profiles = clicks.scipy @ self.ads.scipy + stated.scaled(rows=clicks.counts == 0).scipy
        unit = SparseMatrix.of(profiles).unit_rows()
        if self.unit_ads is None:
            return SparseScores(unit, self.by_term)
        rough = SparseScores(unit.strongest(search_bounds.TERMS_A_MEMBER), self.by_term)
        return BoundedScores(unit, self.unit_ads, rough)


@dataclass(frozen=True)
class Embeddings:
    """Vectors with the ads' mean taken off, as what all ads share says nothing of taste."""

    projection: Linear
    ads: Floats

    @classmethod
    def fit(cls, vectors: Floats) -> Self:
        known = vectors[vectors.any(axis=1)]
        mean = known.sum(axis=0) / np.float32(len(known) + 50)  # a few ads' mean is mostly noise
        directions = np.eye(vectors.shape[1], dtype=np.float32)
        if len(known) > _FULL_VECTORS:
            sample = known[:: len(known) // 20_000 + 1] - mean
            directions = np.linalg.eigh(sample.T @ sample)[1][:, -_DIRECTIONS:].copy()
        projection = Linear(directions, -mean @ directions)
        return cls(projection, cls(projection, vectors).project(vectors))

    def project(self, vectors: Floats) -> Floats:
        return unit_rows(self.projection(vectors) * vectors.any(axis=1, keepdims=True))

    def tastes(self, clicks: SparseMatrix) -> Floats:
        return unit_rows(clicks.scipy @ self.ads[: clicks.width])
