"""Finds an id's row without a dict, so that processes can share the index by memory map."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from xxhash import xxh3_64_intdigest

from wantads.core.arrays import Array, Rows


def hash_id(key: str) -> int:
    """Return a stable 63-bit hash of the id `key`."""
    return xxh3_64_intdigest(key.encode()) >> 1


def hash_ids(ids: Iterable[str]) -> Rows:
    """Return the `hash_id` of each of `ids`."""
    return np.fromiter(map(hash_id, ids), np.int64)


@dataclass(frozen=True)
class IdIndex:
    """The hashes of some ids in ascending order, each beside its id's row."""

    hashes: Rows  # ascending
    rows: Rows

    @classmethod
    def of(cls, hashes: Rows) -> Self:
        """Return the index of `hashes`. Where an id occurs twice, its later row wins."""
        order = np.argsort(hashes, kind="stable")
        return cls(hashes[order], order)

    def row(self, key: str) -> int:
        """Return the row of the id `key`, or -1 if it is unknown."""
        wanted = hash_id(key)
        place = int(self.hashes.searchsorted(wanted, "right")) - 1
        return self.rows.item(place) if place >= 0 and self.hashes.item(place) == wanted else -1

    def rows_of(self, hashes: Array) -> Rows:
        """Return the row of each of `hashes`, or -1 where it is unknown."""
        if not len(self.rows):
            return np.full(len(hashes), -1)
        places = self.hashes.searchsorted(hashes, "right") - 1
        return np.where(self.hashes[places] == hashes, self.rows[places], -1)
