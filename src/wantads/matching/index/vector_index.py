"""Ad vectors as int8 codes, with sign bits for a quick first pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows, read_only
from wantads.core.kernels.dense_search import nearest

# The signs pass on this many rows to be scored exactly; fewer would lose true neighbours.
RESCORED = 1500


@dataclass(frozen=True)
class VectorIndex:
    codes: Array
    scales: Floats
    signs: Array  # a row for each 64 dimensions, so that the scan runs along memory

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        scales = np.maximum(np.abs(vectors).max(axis=1, initial=0), 1e-12) / np.float32(127)
        return cls.of_codes(np.rint(vectors / scales[:, None]).astype(np.int8), scales)

    @classmethod
    def of_codes(cls, codes: Array, scales: Floats) -> Self:
        signs = np.packbits(codes > 0, axis=1, bitorder="little").view("<u8")
        return cls(read_only(codes), read_only(scales), read_only(signs.T))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            read_only(np.concatenate([part.codes for part in parts])),
            read_only(np.concatenate([part.scales for part in parts])),
            read_only(np.concatenate([part.signs for part in parts], axis=1)),
        )

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Rows) -> Self:
        return type(self)(
            *map(read_only, (self.codes[rows], self.scales[rows], self.signs[:, rows]))
        )

    def vectors(self, rows: Rows) -> Floats:
        return np.asarray(self.codes[rows] * self.scales[rows, None])

    def candidates(self, queries: Floats, k: int, allowed: Mask) -> tuple[Rows, Floats]:
        """Each query's `k` nearest ads by cosine, best first."""
        kept = min(max(RESCORED, 4 * k), max(len(self), 1))
        return nearest(queries, self.signs, self.codes, self.scales, allowed, k, kept)
