"""A sparse matrix as plain arrays, which can be saved, memory-mapped and given to a kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from wantads.core.arrays import Array, Floats, Rows, read_only, starts_of
from wantads.core.kernels.sparse_product import ALL_ONES, Csr
from wantads.core.kernels.top_k import top_entries


@dataclass(frozen=True)
class SparseMatrix:
    starts: Rows
    columns: Array
    values: Floats
    width: int

    @classmethod
    def of(cls, matrix: Any) -> Self:
        """From a SciPy or NumPy matrix."""
        rows = csr_array(matrix, dtype=np.float32)
        if not rows.data.all():
            rows = rows.copy()
            rows.eliminate_zeros()
        arrays = rows.indptr.astype(np.int64), rows.indices.astype(np.uint32), rows.data
        return cls._of_arrays(*arrays, int(rows.shape[1]))

    @classmethod
    def of_entries(cls, rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> Self:
        """Entries in one place add up."""
        return cls.of(csr_array((values, (rows, columns)), shape=shape, dtype=np.float32))

    @classmethod
    def of_lists(cls, columns: Rows, values: Array, width: int) -> Self:
        """From one list a row, in which -1 marks an empty place."""
        kept = (columns >= 0) & (values != 0)
        places = np.flatnonzero(kept)
        arrays = (
            starts_of(np.count_nonzero(kept, axis=1)),
            columns.take(places).astype(np.uint32),
            values.take(places).astype(np.float32, copy=False),
        )
        return cls._of_arrays(*arrays, width)

    @classmethod
    def stacked(cls, parts: Sequence["SparseMatrix"]) -> Self:
        starts = starts_of(np.concatenate([part.counts for part in parts]))
        columns, values = (
            np.concatenate([p.columns for p in parts]),
            np.concatenate([p.values for p in parts]),
        )
        return cls._of_arrays(starts, columns, values, parts[0].width)

    @classmethod
    def empty(cls, height: int, width: int) -> Self:
        return cls.of_lists(np.empty((height, 0), np.int64), np.empty((height, 0)), width)

    @classmethod
    def _of_arrays(cls, starts: Rows, columns: Array, values: Floats, width: int) -> Self:
        return cls(read_only(starts), read_only(columns), read_only(values), width)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def counts(self) -> Rows:
        return np.diff(self.starts)

    @property
    def entry_rows(self) -> Rows:
        return np.repeat(np.arange(len(self)), self.counts)

    @property
    def scipy(self) -> Any:
        parts = self.values, self.columns.view(np.int32), self.starts.astype(np.int32)
        return csr_array(parts, shape=(len(self), self.width))

    @property
    def weighted(self) -> Csr:
        return Csr(self.starts, self.columns, self.values)

    @cached_property
    def csr(self) -> Csr:
        return Csr(self.starts, self.columns, ALL_ONES if (self.values == 1).all() else self.values)

    @cached_property
    def transposed(self) -> "SparseMatrix":
        return SparseMatrix.of(self.scipy.T)

    def row(self, row: int) -> Array:
        return self.columns[self.starts[row] : self.starts[row + 1]]

    def take(self, rows: Rows) -> "SparseMatrix":
        """Row -1 is empty."""
        if len(rows) == len(self) and np.array_equal(rows, np.arange(len(self))):
            return self
        counts = np.where(rows >= 0, self.starts[rows + 1] - self.starts[rows], 0)
        starts = starts_of(counts)
        entries = np.repeat(self.starts[rows] - starts[:-1], counts) + np.arange(starts[-1])
        return self._of_arrays(starts, self.columns[entries], self.values[entries], self.width)

    def strongest(self, k: int, keys: Array | None = None) -> "SparseMatrix":
        """Each row's `k` largest entries, or those with the largest `keys`, the largest first."""
        starts = starts_of(np.minimum(self.counts, k))
        entries = np.empty(starts[-1], np.int64)
        keys = self.values if keys is None else read_only(keys.astype(np.float32, copy=False))
        top_entries(self.starts, keys, k, entries)
        return self._of_arrays(starts, self.columns[entries], self.values[entries], self.width)

    def with_values(self, values: Array) -> "SparseMatrix":
        return SparseMatrix(
            self.starts, self.columns, read_only(values.astype(np.float32, copy=False)), self.width
        )

    def scaled(self, rows: Array | None = None, columns: Array | None = None) -> "SparseMatrix":
        values = (
            self.values
            if rows is None
            else self.values * np.repeat(rows.astype(np.float32), self.counts)
        )
        return self.with_values(values if columns is None else values * columns[self.columns])

    def row_sums(self, power: int = 1) -> Array:
        sums, filled = np.zeros(len(self)), self.counts > 0
        sums[filled] = np.add.reduceat(
            self.values**power, self.starts[:-1][filled], dtype=np.float64
        )
        return sums

    def column_sums(self) -> Array:
        return np.bincount(self.columns, self.values, self.width)

    def unit_rows(self) -> "SparseMatrix":
        return self.scaled(rows=1 / np.sqrt(np.maximum(self.row_sums(power=2), 1e-30)))

    def padded(self) -> Rows:
        """Each row's columns, filled up with -1."""
        lists = np.full((len(self), self.counts.max(initial=0)), -1)
        lists[np.arange(lists.shape[1]) < self.counts[:, None]] = self.columns
        return lists
