"""Pseudo-clicks for a member who has none, from members with like attributes (section 4.6)."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wantads.core.arrays import Floats, Rows, Strings
from wantads.recommending.scorers.neighbour_search import equal_votes, euclidean_neighbours, listed
from wantads.recommending.scorers.score_kinds import SparseScores
from wantads.recommending.sparse_matrix import SparseMatrix

MOST_GROUPS = 64
SMALLEST_GROUP = 5  # on average; a group of one would give away that member's clicks
_MOST_VALUES = 2000
Attributes = Mapping[str, str] | None


@dataclass(frozen=True)
class Encoding:
    """A number is standardized, and any other value is a column of its own."""

    names: Strings  # "age" for a number, "city=oslo" for a value
    means: Floats
    spreads: Floats

    @classmethod
    def fit(cls, people: Sequence[Mapping[str, str]]) -> Self:
        by_name: dict[str, list[str]] = {}
        for attributes in people:
            for name, value in attributes.items():
                by_name.setdefault(name, []).append(value)
        columns: dict[str, tuple[float, float]] = {}
        shared: Counter[str] = Counter()
        for name, values in sorted(by_name.items()):
            numbers = [number for number in map(_number, values) if number is not None]
            if len(numbers) >= 0.9 * len(values) and not name.endswith(
                ("id", "code", "zip", "phone")
            ):
                columns[name] = float(np.mean(numbers)), 2 * float(np.std(numbers)) or 1.0
            else:
                shared.update(f"{name}={value.casefold()}" for value in values)
        # A value that few share, such as a name or an address, groups nobody.
        columns |= {
            key: (0.0, 1.0)
            for key, count in shared.most_common(_MOST_VALUES)
            if count >= SMALLEST_GROUP
        }
        means, spreads = np.array(list(columns.values()), np.float32).reshape(-1, 2).T
        return cls(Strings.of(columns), means.copy(), spreads.copy())

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    def encode(self, people: Sequence[Attributes]) -> SparseMatrix:
        entries = []
        for row, attributes in enumerate(people):
            for name, value in (attributes or {}).items():
                if (column := self._column_of.get(f"{name}={value.casefold()}")) is not None:
                    entries.append((row, column, 1.0))
                elif (column := self._column_of.get(name)) is not None and (
                    number := _number(value)
                ) is not None:
                    standard = (number - self.means[column]) / self.spreads[column]
                    entries.append((row, column, min(max(standard, -2), 2) or 1e-6))
        rows, columns, values = np.array(entries).reshape(-1, 3).T
        return SparseMatrix.of_entries(
            rows.astype(int), columns.astype(int), values, (len(people), len(self.names))
        )


@dataclass(frozen=True)
class Groups:
    encoding: Encoding
    centres: Floats
    click_rates: SparseMatrix  # group x ad
    votes: SparseMatrix  # group x member: the neighbours of the group's pseudo-clicks

    @classmethod
    def fit(
        cls, attributes: Mapping[int, Attributes], clicks: SparseMatrix, k: int, seed: int
    ) -> Self:
        known = {row: each for row, each in attributes.items() if each and clicks.counts[row]}
        encoding = Encoding.fit(list(known.values()))
        encoded = encoding.encode(list(known.values()))
        count = min(int(math.sqrt(len(known))), len(known) // SMALLEST_GROUP, MOST_GROUPS)
        if count < 2 or not len(encoded.values):
            nobody = np.zeros((0, encoded.width), np.float32)
            return cls(
                encoding,
                nobody,
                SparseMatrix.empty(0, clicks.width),
                SparseMatrix.empty(0, len(clicks)),
            )
        centres, labels = _k_means(encoded, count, seed)
        sizes = np.bincount(labels, minlength=count)
        members = SparseMatrix.of_entries(
            labels, np.array(list(known)), 1 / sizes[labels], (count, len(clicks))
        )
        kept = np.flatnonzero(sizes >= min(SMALLEST_GROUP, sizes.max()))
        rates, unseen = (
            SparseScores(members.take(kept), clicks),
            SparseMatrix.empty(len(kept), clicks.width),
        )
        ads, scores = rates.candidates(300, np.ones(clicks.width, bool), unseen)
        usual = ads[:, : int(np.median(clicks.counts[list(known)]))]
        pseudo_clicks = SparseMatrix.of_lists(usual, np.ones(usual.shape), clicks.width)
        found = euclidean_neighbours(
            pseudo_clicks, np.full(len(kept), -1), clicks, clicks.counts > 0, k
        )
        return cls(
            encoding,
            centres[kept],
            SparseMatrix.of_lists(ads, scores, clicks.width),
            equal_votes(listed(found, len(clicks))),
        )

    def membership(self, people: Sequence[Attributes]) -> SparseMatrix:
        """Member x group, with an empty row where no attribute is of use."""
        encoded = self.encoding.encode(people)
        if not len(self.centres):
            return SparseMatrix.empty(len(people), 0)
        closeness = encoded.scipy @ self.centres.T - (self.centres**2).sum(axis=1) / 2
        nearest = np.where(encoded.counts > 0, closeness.argmax(axis=1), -1)[:, None]
        return SparseMatrix.of_lists(nearest, np.ones(nearest.shape), len(self.centres))


def _k_means(encoded: SparseMatrix, count: int, seed: int) -> tuple[Floats, Rows]:
    from sklearn.cluster import KMeans

    # Members with the same attributes are one point, with their number as its weight.
    prints = encoded.scipy @ np.random.default_rng(0).random(encoded.width)
    _, firsts, points, weights = np.unique(prints.round(9), True, True, True)
    model = KMeans(min(count, len(firsts)), n_init=2, max_iter=30, random_state=seed)
    model.fit(encoded.take(firsts).scipy.copy(), sample_weight=weights)
    return model.cluster_centers_.astype(np.float32), model.labels_[points]


def _number(value: str) -> float | None:
    try:
        return number if abs(number := float(value)) < 1e15 else None
    except ValueError:
        return None
