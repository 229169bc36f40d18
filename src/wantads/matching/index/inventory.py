"""The ads that can be matched: a large base, a small tail of newer ads, and a live mask.

The base is memory-mapped and shared between processes. A change makes a new inventory around
the same base, so that a request in flight keeps the one that it started with.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, compress
from typing import NamedTuple, Self

import numpy as np

from wantads.core.arrays import Floats, Mask, Rows, read_only
from wantads.matching.index.ad_columns import Ad, AdColumns
from wantads.matching.index.query_likelihood import LexicalIndex
from wantads.matching.index.vector_index import VectorIndex
from wantads.text.tokenizer import words

Embed = Callable[[Sequence[str]], VectorIndex]
NEAR_DUPLICATE = 0.88  # the cosine from which two ads count as one
_CREATIVES_KEPT = 16_384


class Creative(NamedTuple):
    """An ad with what is needed to check it against a page and against other ads."""

    row: int
    ad: Ad
    vector: Floats
    plain_title: str

    def repeats(self, other: "Creative") -> bool:
        """Return whether the two ads have the same title or nearly the same meaning."""
        cosine = float(self.vector @ other.vector)
        return cosine >= NEAR_DUPLICATE or self.plain_title == other.plain_title


@dataclass(frozen=True)
class Segment:
    """Some ads with their vectors and their terms, which can be saved and memory-mapped."""

    ads: AdColumns
    vectors: VectorIndex
    words: LexicalIndex

    @classmethod
    def of(cls, ads: Sequence[Ad], embed: Embed) -> Self:
        """Index `ads`, with `embed` for their vectors."""
        vectors = embed([ad.gist for ad in ads])
        return cls(AdColumns.of(ads), vectors, LexicalIndex.of([ad.text for ad in ads]))


@dataclass(frozen=True)
class Inventory:
    """The base and the tail as one list of ads. A row is a position in that list."""

    base: Segment
    tail: Segment
    live: Mask

    @classmethod
    def of(cls, base: Segment) -> Self:
        """Return the inventory that has just the ads of `base`."""
        nothing = base.vectors.take(np.empty(0, np.int64))
        tail = Segment.of([], lambda _: nothing)
        return cls(base, tail, read_only(np.ones(len(base.ads), bool)))

    def updated(self, ads: Sequence[Ad], removed: Iterable[str], embed: Embed) -> Self:
        """Return the inventory with `ads` added or replaced by id, and the `removed` ids gone."""
        newest = {ad.id: ad for ad in ads}
        gone = {*removed, *newest}
        live = self.live[: len(self.base.ads)].copy()
        if gone:
            live &= np.fromiter((key not in gone for key in self.base.ads.id), bool, len(live))
        tail = [*(ad for ad in self.tail.ads if ad.id not in gone), *newest.values()]
        live = np.concatenate([live, np.ones(len(tail), bool)])
        return type(self)(self.base, Segment.of(tail, embed), read_only(live))

    @property
    def needs_compaction(self) -> bool:
        """Whether so many ads have come or gone that a new base is worth making."""
        churn = len(self.tail.ads) + len(self.live) - len(self)
        return churn > max(1000, len(self.base.ads) // 20)

    def compacted(self) -> Segment:
        """Return a new base with just the live ads. Nothing is embedded or tokenized again."""
        rows = np.flatnonzero(self.live)
        ads = list(compress(chain(self.base.ads, self.tail.ads), self.live))
        vectors = VectorIndex.joined([self.base.vectors, self.tail.vectors]).take(rows)
        return Segment(AdColumns.of(ads), vectors, self.base.words.edited(rows, self.tail.words))

    def __len__(self) -> int:
        return int(self.live.sum())

    def __getitem__(self, row: int) -> Ad:
        size = len(self.base.ads)
        return self.base.ads[row] if row < size else self.tail.ads[row - size]

    @cached_property
    def sensitive_ok(self) -> Mask:
        """The live ads that may run on a sensitive page."""
        return read_only(
            self.live & np.concatenate([s.ads.sensitive_ok for s in (self.base, self.tail)])
        )

    @cached_property
    def has_keywords(self) -> Mask:
        """The ads that have keywords."""
        return np.concatenate([np.diff(s.ads.keywords.starts) > 0 for s in (self.base, self.tail)])

    @cached_property
    def has_negative_keywords(self) -> bool:
        """Whether any ad has negative keywords."""
        return any(len(part.ads.negative_keywords.utf8) for part in (self.base, self.tail))

    @cached_property
    def creative(self) -> Callable[[int], Creative]:
        """A function from a row to its `Creative`, which remembers the latest ones."""
        return lru_cache(_CREATIVES_KEPT)(self._build_creative)

    @cached_property
    def words(self) -> LexicalIndex:
        """One index over both parts, since a term's weight depends on every live ad."""
        if self.live.all() and not len(self.tail.ads):
            return self.base.words
        sources = np.where(self.live, np.arange(len(self.live)), -1)
        return self.base.words.edited(sources, self.tail.words)

    def vectors(self, rows: Rows) -> Floats:
        """Return the vectors of the ads in `rows`."""
        size = len(self.base.ads)
        vectors = np.empty((len(rows), self.base.vectors.codes.shape[1]), np.float32)
        vectors[rows < size] = self.base.vectors.vectors(rows[rows < size])
        vectors[rows >= size] = self.tail.vectors.vectors(rows[rows >= size] - size)
        return vectors

    def _build_creative(self, row: int) -> Creative:
        size = len(self.base.ads)
        index, place = (self.base.vectors, row) if row < size else (self.tail.vectors, row - size)
        ad = self[row]
        vector = index.codes[place] * index.scales[place]
        return Creative(row, ad, vector, " ".join(words(ad.title)) or ad.title)

    def nearest(self, queries: Floats, k: int, allowed: Mask) -> Rows:
        """Return each query's `k` nearest allowed rows, padded with -1."""
        size = len(self.base.ads)
        rows, scores = self.base.vectors.candidates(queries, k, allowed[:size])
        if not len(self.tail.ads):
            return rows
        more, more_scores = self.tail.vectors.candidates(queries, k, allowed[size:])
        rows = np.hstack([rows, np.where(more < 0, -1, more + size)])
        order = np.argsort(-np.hstack([scores, more_scores]), axis=1, kind="stable")[:, :k]
        return np.take_along_axis(rows, order, axis=1)
