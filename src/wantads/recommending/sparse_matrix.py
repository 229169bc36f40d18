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
    """A matrix in compressed sparse rows. Row r's entries are ``starts[r]:starts[r + 1]``."""

    starts: Rows
    columns: Array
    values: Floats
    width: int

    @classmethod
    def of(cls, matrix: Any) -> Self:
        """Convert a SciPy or NumPy `matrix`, leaving out its zeros."""
        rows = csr_array(matrix, dtype=np.float32)
        if not rows.data.all():
            rows = rows.copy()
            rows.eliminate_zeros()
        starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.uint32)
        return cls._of_arrays(starts, columns, rows.data, int(rows.shape[1]))

    @classmethod
    def of_entries(cls, rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> Self:
        """Build a matrix with `values` at `rows` and `columns`. Values in one cell add up."""
        return cls.of(csr_array((values, (rows, columns)), shape=shape, dtype=np.float32))

    @classmethod
    def of_lists(cls, columns: Rows, values: Array, width: int) -> Self:
        """Build a matrix from each row's list of `columns` and `values`. Column -1 is padding."""
        kept = (columns >= 0) & (values != 0)
        places = np.flatnonzero(kept)
        starts = starts_of(np.count_nonzero(kept, axis=1))
        values = values.take(places).astype(np.float32, copy=False)
        return cls._of_arrays(starts, columns.take(places).astype(np.uint32), values, width)

    @classmethod
    def ones_at(cls, columns: Rows, width: int) -> Self:
        """Build a matrix with a 1 at each row's list of `columns`. Column -1 is padding."""
        return cls.of_lists(columns, np.ones(columns.shape, np.float32), width)

    @classmethod
    def stacked(cls, parts: Sequence["SparseMatrix"]) -> Self:
        """Put `parts`, which have the same width, one under another."""
        starts = starts_of(np.concatenate([part.counts for part in parts]))
        columns = np.concatenate([part.columns for part in parts])
        values = np.concatenate([part.values for part in parts])
        return cls._of_arrays(starts, columns, values, parts[0].width)

    @classmethod
    def empty(cls, height: int, width: int) -> Self:
        """Build a matrix of `height` rows and `width` columns, with no entries."""
        return cls.ones_at(np.empty((height, 0), np.int64), width)

    @classmethod
    def _of_arrays(cls, starts: Rows, columns: Array, values: Floats, width: int) -> Self:
        return cls(read_only(starts), read_only(columns), read_only(values), width)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def counts(self) -> Rows:
        """The number of entries in each row."""
        return np.diff(self.starts)

    @property
    def entry_rows(self) -> Rows:
        """The row of each entry."""
        return np.repeat(np.arange(len(self)), self.counts)

    @property
    def scipy(self) -> Any:
        """The matrix as a SciPy array, which shares its values."""
        parts = self.values, self.columns.view(np.int32), self.starts.astype(np.int32)
        return csr_array(parts, shape=(len(self), self.width))

    @property
    def weighted(self) -> Csr:
        """The matrix for a kernel, always with its values."""
        return Csr(self.starts, self.columns, self.values)

    @cached_property
    def csr(self) -> Csr:
        """The matrix for a kernel. If all values are 1, the kernel needn't read them."""
        return Csr(self.starts, self.columns, ALL_ONES if (self.values == 1).all() else self.values)

    @cached_property
    def transposed(self) -> "SparseMatrix":
        """The matrix with rows and columns swapped."""
        return SparseMatrix.of(self.scipy.T)

    def row(self, row: int) -> Array:
        """Return the columns in which `row` has entries."""
        return self.columns[self.starts[row] : self.starts[row + 1]]

    def take(self, rows: Rows) -> Self:
        """Return a matrix of the given `rows`. Row -1 gives an empty row."""
        if len(rows) == len(self) and np.array_equal(rows, np.arange(len(self))):
            return self
        counts = np.where(rows >= 0, self.starts[rows + 1] - self.starts[rows], 0)
        starts = starts_of(counts)
        entries = np.repeat(self.starts[rows] - starts[:-1], counts) + np.arange(starts[-1])
        return self._of_arrays(starts, self.columns[entries], self.values[entries], self.width)

    def placed_at(self, rows: Rows, height: int) -> Self:
        """Return a matrix of `height` rows, which has this one's at `rows` and is else empty."""
        sources = np.full(height, -1)
        sources[rows] = np.arange(len(rows))
        return self.take(sources)

    def strongest(self, k: int, keys: Array | None = None) -> Self:
        """Keep each row's `k` largest entries, or those with the largest `keys`, largest first.

        The earlier entry wins a tie.
        """
        starts = starts_of(np.minimum(self.counts, k))
        entries = np.empty(starts[-1], np.int64)
        keys = self.values if keys is None else read_only(keys.astype(np.float32, copy=False))
        top_entries(self.starts, keys, k, entries)
        return self._of_arrays(starts, self.columns[entries], self.values[entries], self.width)

    def with_values(self, values: Array) -> Self:
        """Return a matrix with the same cells and other `values`."""
        values = values.astype(np.float32, copy=False)
        return self._of_arrays(self.starts, self.columns, values, self.width)

    def scale_rows(self, factors: Array) -> Self:
        """Return the matrix with each row multiplied by one of `factors`."""
        return self.with_values(self.values * np.repeat(factors.astype(np.float32), self.counts))

    def scale_columns(self, factors: Array) -> Self:
        """Return the matrix with each column multiplied by one of `factors`."""
        return self.with_values(self.values * factors[self.columns])

    def squared_lengths(self) -> Array:
        """Return the sum of the squares in each row."""
        sums, filled = np.zeros(len(self)), self.counts > 0
        sums[filled] = np.add.reduceat(self.values**2, self.starts[:-1][filled], dtype=np.float64)
        return sums

    def column_sums(self) -> Array:
        """Return the sum of each column."""
        return np.bincount(self.columns, self.values, self.width)

    def unit_rows(self) -> Self:
        """Return the matrix with each row that has entries scaled to length 1."""
        return self.scale_rows(1 / np.sqrt(np.maximum(self.squared_lengths(), 1e-30)))

    def padded(self) -> Rows:
        """Return each row's columns as a list, padded with -1."""
        lists = np.full((len(self), self.counts.max(initial=0)), -1)
        lists[np.arange(lists.shape[1]) < self.counts[:, None]] = self.columns
        return lists
