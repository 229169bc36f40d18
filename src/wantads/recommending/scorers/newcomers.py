"""Pseudo-clicks for a member who has none, from members with similar attributes (section 4.6)."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wantads.core.arrays import Floats, Rows, Strings
from wantads.recommending.scorers.neighbour_search import equal_votes, euclidean_neighbours
from wantads.recommending.scorers.score_kinds import SparseScores
from wantads.recommending.sparse_matrix import SparseMatrix

MOST_GROUPS = 64
SMALLEST_GROUP = 5  # on average; a group of one would give away that member's clicks
_MOST_VALUES = 2000
_NOT_QUANTITIES = ("id", "code", "zip", "phone")  # how the names of such attributes end
MemberAttributes = Mapping[str, str] | None


@dataclass(frozen=True)
class AttributeEncoding:
    """Turns attributes into vectors. A number is standardized, and any other value has a column.

    Attributes:
        names: Each column's name, such as "age" for a number or "city=oslo" for a value.
    """

    names: Strings
    means: Floats
    spreads: Floats

    @classmethod
    def fit(cls, members: Sequence[Mapping[str, str]]) -> Self:
        """Choose the columns from the attributes of `members`."""
        by_name = defaultdict(list)
        for attributes in members:
            for name, value in attributes.items():
                by_name[name].append(value)
        columns: dict[str, tuple[float, float]] = {}
        value_counts: Counter[str] = Counter()
        for name, values in sorted(by_name.items()):
            numbers = [number for number in map(_parse_number, values) if number is not None]
            if len(numbers) >= 0.9 * len(values) and not name.endswith(_NOT_QUANTITIES):
                columns[name] = float(np.mean(numbers)), 2 * float(np.std(numbers)) or 1.0
            else:
                value_counts.update(f"{name}={value.casefold()}" for value in values)
        for name, count in value_counts.most_common(_MOST_VALUES):
            if count >= SMALLEST_GROUP:  # a rare value, such as an address, groups nobody
                columns[name] = 0.0, 1.0
        means, spreads = np.array(list(columns.values()), np.float32).reshape(-1, 2).T
        return cls(Strings.of(columns), means.copy(), spreads.copy())

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    def encode(self, members: Sequence[MemberAttributes]) -> SparseMatrix:
        """Return a vector for the attributes of each of `members`. Unknown ones are ignored."""
        entries = []
        for row, attributes in enumerate(members):
            for name, value in (attributes or {}).items():
                column = self._column_of.get(f"{name}={value.casefold()}")
                if column is not None:
                    entries.append((row, column, 1.0))
                elif name in self._column_of and (number := _parse_number(value)) is not None:
                    column = self._column_of[name]
                    standard = (number - self.means[column]) / self.spreads[column]
                    # An exact 0 would be left out, as if the attribute were missing.
                    entries.append((row, column, min(max(standard, -2), 2) or 1e-6))
        rows, columns, values = np.array(entries).reshape(-1, 3).T
        shape = len(members), len(self.names)
        return SparseMatrix.of_entries(rows.astype(int), columns.astype(int), values, shape)


@dataclass(frozen=True)
class MemberGroups:
    """Groups of members with similar attributes, found by k-means.

    Attributes:
        click_rates: Group x ad: the share of the group that clicked each of its top ads.
        votes: Group x member: the neighbours of the group's pseudo-clicks, its most clicked ads.
    """

    encoding: AttributeEncoding
    centres: Floats
    click_rates: SparseMatrix
    votes: SparseMatrix

    @classmethod
    def fit(
        cls, attributes: Mapping[int, MemberAttributes], clicks: SparseMatrix, k: int, seed: int
    ) -> Self:
        """Group the members who have `attributes` and `clicks`, with `k` neighbours a group."""
        member_count, ad_count = len(clicks), clicks.width
        known = {row: given for row, given in attributes.items() if given and clicks.counts[row]}
        encoding = AttributeEncoding.fit(list(known.values()))
        encoded = encoding.encode(list(known.values()))
        count = min(math.isqrt(len(known)), len(known) // SMALLEST_GROUP, MOST_GROUPS)
        if count < 2 or not len(encoded.values):
            no_rates = SparseMatrix.empty(0, ad_count)
            no_centres = np.zeros((0, encoded.width), np.float32)
            return cls(encoding, no_centres, no_rates, SparseMatrix.empty(0, member_count))
        centres, labels = _k_means(encoded, count, seed)
        rows, sizes = np.array(list(known)), np.bincount(labels, minlength=count)
        shares = SparseMatrix.of_entries(labels, rows, 1 / sizes[labels], (count, member_count))
        kept = np.flatnonzero(sizes >= min(SMALLEST_GROUP, sizes.max()))
        scores = SparseScores(shares.take(kept), clicks)
        none_seen = SparseMatrix.empty(len(kept), ad_count)
        ads, rates = scores.candidates(300, np.ones(ad_count, bool), none_seen)
        pseudo = SparseMatrix.ones_at(ads[:, : int(np.median(clicks.counts[rows]))], ad_count)
        nearest = euclidean_neighbours(pseudo, np.full(len(kept), -1), clicks, clicks.counts > 0, k)
        votes = equal_votes(SparseMatrix.ones_at(nearest, member_count))
        return cls(encoding, centres[kept], SparseMatrix.of_lists(ads, rates, ad_count), votes)

    def membership(self, members: Sequence[MemberAttributes]) -> SparseMatrix:
        """Return member x group for `members`, with an empty row where no attribute is of use."""
        if not len(self.centres):
            return SparseMatrix.empty(len(members), 0)
        encoded = self.encoding.encode(members)
        closeness = encoded.scipy @ self.centres.T - (self.centres**2).sum(axis=1) / 2
        nearest = np.where(encoded.counts > 0, closeness.argmax(axis=1), -1)
        return SparseMatrix.ones_at(nearest[:, None], len(self.centres))


def _k_means(encoded: SparseMatrix, count: int, seed: int) -> tuple[Floats, Rows]:
    from sklearn.cluster import KMeans

    # Members with the same attributes are one point, with their number as its weight.
    fingerprints = encoded.scipy @ np.random.default_rng(0).random(encoded.width)
    _, firsts, points, weights = np.unique(
        fingerprints.round(9), return_index=True, return_inverse=True, return_counts=True
    )
    model = KMeans(min(count, len(firsts)), n_init=2, max_iter=30, random_state=seed)
    model.fit(encoded.take(firsts).scipy.copy(), sample_weight=weights)
    return model.cluster_centers_.astype(np.float32), model.labels_[points]


def _parse_number(value: str) -> float | None:
    try:
        number = float(value)
    except ValueError:
        return None
    return number if abs(number) < 1e15 else None
