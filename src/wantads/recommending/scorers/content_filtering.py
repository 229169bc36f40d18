"""Content-based filtering (click paper, equation 1), and its counterpart on embeddings.

A term's weight is its count times log(ads / ads that hold it). A member's profile is the sum of
the weights of the ads they clicked, and the score is the cosine of profile and ad.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from wantads.core.arrays import Array, Floats, Rows, unit_rows
from wantads.core.dense_layers import Linear
from wantads.recommending.click_log import ClickLog
from wantads.recommending.scorers import search_bounds
from wantads.recommending.scorers.score_kinds import BoundedScores, SparseScores
from wantads.recommending.sparse_matrix import SparseMatrix
from wantads.text.languages import ENGLISH, stop_words_of
from wantads.text.tokenizer import STEMMED, STOP_WORDS, ChineseUnits, Tokenizer

_MOST_FULL_VECTORS = 1000  # with more ads, vectors are cut to their main directions
_DIRECTIONS = 96


@dataclass(frozen=True)
class TfIdf:
    """The weights of the ads' terms.

    Attributes:
        chinese: The terms that are taken from Chinese text.
        terms: The terms' keys in ascending order, with an `idf` for each.
        ads: Ad x term.
        by_term: Term x ad, with each ad scaled to length 1. In a large log it is cut short.
        unit_ads: Only in a large log: ad x term, with each ad scaled to length 1.
        language: The language of most ads, whose stems and stop words are used for all texts.
    """

    chinese: ChineseUnits
    terms: Array
    idf: Floats
    ads: SparseMatrix
    by_term: SparseMatrix
    unit_ads: SparseMatrix | None = None
    language: str = ENGLISH

    @classmethod
    def fit(
        cls, texts: Sequence[str], chinese: ChineseUnits, members: int = 0, language: str = ENGLISH
    ) -> Self:
        """Weigh the terms in the ads' `texts`. The count of `members` says if the log is large."""
        rows, keys = _terms_in(texts, chinese, language)
        terms, columns = np.unique(keys, return_inverse=True)
        shape = len(texts), len(terms)
        counts = SparseMatrix.of_entries(rows, columns, np.ones(len(keys)), shape)
        idf = np.log(len(texts) / np.bincount(counts.columns, minlength=len(terms)))
        ads = SparseMatrix.of(counts.scale_columns(idf).scipy)
        by_term, unit_ads = ads.unit_rows().transposed, None
        if search_bounds.is_large(members):
            by_term, unit_ads = by_term.strongest(search_bounds.ADS_A_TERM), ads.unit_rows()
        return cls(chinese, terms, idf.astype(np.float32), ads, by_term, unit_ads, language)

    def weights_of(self, texts: Sequence[str]) -> SparseMatrix:
        """Return text x term for `texts`, such as stated interests, less terms that no ad has."""
        rows, keys = _terms_in(texts, self.chinese, self.language)
        known = np.isin(keys, self.terms)
        columns = np.searchsorted(self.terms, keys[known])
        shape = len(texts), len(self.terms)
        return SparseMatrix.of_entries(rows[known], columns, self.idf[columns], shape)

    def cbf(
        self, clicks: SparseMatrix, stated: SparseMatrix | None = None
    ) -> SparseScores | BoundedScores:
        """Return CBF's scores for members with these `clicks`.

        A member with no clicks has their `stated` interests as profile (section 4.6).
        """
        if stated is None:
            stated = SparseMatrix.empty(len(clicks), len(self.terms))
        weights = clicks.scipy @ self.ads.scipy + stated.scale_rows(clicks.counts == 0).scipy
        profiles = SparseMatrix.of(weights).unit_rows()
        if self.unit_ads is None:
            return SparseScores(profiles, self.by_term)
        rough = SparseScores(profiles.strongest(search_bounds.TERMS_A_MEMBER), self.by_term)
        return BoundedScores(profiles, self.unit_ads, rough)


@cache
def _tokenizer(chinese: ChineseUnits, language: str) -> Tokenizer:
    if language == ENGLISH or language not in STEMMED:
        return Tokenizer(chinese)
    return Tokenizer(chinese, STOP_WORDS | stop_words_of(language), language)


def _terms_in(texts: Sequence[str], chinese: ChineseUnits, language: str) -> tuple[Rows, Array]:
    """Return the text's row and the term's key, for every term in `texts`."""
    starts, keys = _tokenizer(chinese, language).keys(texts)
    return np.repeat(np.arange(len(texts)), np.diff(starts)), keys


@dataclass(frozen=True)
class Embeddings:
    """The vectors of the `ads`, after a `projection` that takes off their mean.

    What all ads have in common says nothing about a member's taste.
    """

    projection: Linear
    ads: Floats

    @classmethod
    def fit(cls, vectors: Floats) -> Self:
        """Fit the projection to the ads' `vectors`, and apply it to them."""
        known = vectors[vectors.any(axis=1)]
        mean = known.sum(axis=0) / np.float32(len(known) + 50)  # a few ads' mean is mostly noise
        directions = np.eye(vectors.shape[1], dtype=np.float32)
        if len(known) > _MOST_FULL_VECTORS:
            sample = known[:: len(known) // 20_000 + 1] - mean
            directions = np.linalg.eigh(sample.T @ sample)[1][:, -_DIRECTIONS:].copy()
        projection = Linear(directions, -mean @ directions)
        return cls(projection, cls(projection, vectors).project(vectors))

    def project(self, vectors: Floats) -> Floats:
        """Return `vectors` projected and scaled to length 1. A zero vector stays zero."""
        return unit_rows(self.projection(vectors) * vectors.any(axis=1, keepdims=True))

    def profiles(self, clicks: SparseMatrix) -> Floats:
        """Return the mean direction of the ads in each member's `clicks`."""
        return unit_rows(clicks.scipy @ self.ads[: clicks.width])


class AdContent(NamedTuple):
    """Both forms of the ads' text. They use no clicks, so every split of a log shares them."""

    tf_idf: TfIdf
    embeddings: Embeddings

    @classmethod
    def fit(cls, log: ClickLog, chinese: ChineseUnits = "words") -> Self:
        """Fit both forms to the ads in `log`, with the given terms for `chinese` text."""
        tf_idf = TfIdf.fit(log.ad_texts, chinese, log.member_count, log.language)
        return cls(tf_idf, Embeddings.fit(log.ad_vectors))
