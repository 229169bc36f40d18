"""The one sparse product: the top k columns of ``queries @ matrix + scale * offsets``.

The offset is what lets a column win without sharing anything with the query, as it can under
Dirichlet smoothing or Euclidean distance. A column whose sum is negative never wins, and
scales must not be negative.
"""

from typing import NamedTuple

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows, read_only
from wantads.core.kernels.jit import kernel
from wantads.core.kernels.top_k import (
    BLOCK,
    NOTHING,
    bar_of,
    cut,
    finish,
    highest,
    new_buffer,
    new_results,
    offer,
)

# Below one entry in this many columns, revisiting the entries is quicker than a full scan.
SPARSE_SHARE = 8


class Csr(NamedTuple):
    """Compressed rows. Columns are uint32, which spares Numba its check for negative indices."""

    starts: Rows
    columns: Array
    values: Floats  # empty when every entry is 1


class Offsets(NamedTuple):
    """A score for each column that is added whatever the query, and the columns in its order."""

    values: Floats
    descending: Rows  # columns by falling offset, the lower first among equals

    @classmethod
    def none(cls, width: int) -> "Offsets":
        """Return offsets of zero for `width` columns. Only a positive sum can win with these."""
        return cls(read_only(np.zeros(width, np.float32)), read_only(np.empty(0, np.int64)))

    @classmethod
    def of(cls, values: Array) -> "Offsets":
        """Return the offsets that give each column its entry in `values`."""
        values = values.astype(np.float32)
        return cls(read_only(values), read_only(np.argsort(-values, kind="stable")))


ALL_ONES = read_only(np.empty(0, np.float32))
NO_ROWS = Csr(read_only(np.zeros(1, np.int64)), read_only(np.empty(0, np.uint32)), ALL_ONES)


class _Search(NamedTuple):
    """The best columns so far for one query, and all that decides a column's score."""

    buffer: Rows
    sums: Floats
    scale: float
    offsets: Floats
    highest_offset: float  # scaled
    allowed: Mask


@kernel
def add_rows(sums: Floats, rows: Array, weights: Floats, matrix: Csr) -> int:
    """Add `rows` of `matrix`, times `weights`, to `sums`. Return how many entries were visited."""
    starts, columns, values = matrix
    visited = 0
    for i in range(len(rows)):
        start, end = np.uint64(starts[rows[i]]), np.uint64(starts[rows[i] + 1])
        weight = weights[i]
        if len(values):
            for entry in range(start, end):
                sums[columns[entry]] += weight * values[entry]
        else:
            for entry in range(start, end):
                sums[columns[entry]] += weight
        visited += int(np.int64(end - start))
    return visited


@kernel
def sums_at(queries: Csr, matrix: Csr, columns: Rows, sums: Floats) -> Floats:
    """Return the entries of ``queries @ matrix`` at each query's `columns`; 0 for a column of -1.

    No offsets are added. `sums` is scratch space, as in `product_top_k`.
    """
    products = np.zeros(columns.shape, np.float32)
    for query in range(len(products)):
        part = slice(queries.starts[query], queries.starts[query + 1])
        rows = queries.columns[part]
        visited = add_rows(sums, rows, queries.values[part], matrix)
        for i in range(columns.shape[1]):
            if columns[query, i] >= 0:
                products[query, i] = sums[columns[query, i]]
        if visited * SPARSE_SHARE < len(sums):
            for row in rows:
                _fill_row(sums, matrix, row, np.float32(0))
        else:
            sums[:] = 0
    return products


@kernel
def dots_with(queries: Csr, vectors: Csr, rows: Rows, spread: Floats) -> Floats:
    """Return the dot products of each query with its `rows` of `vectors`; 0 for a row of -1.

    It visits only those vectors, where `sums_at` visits all that share a column with the query.
    `spread` is scratch space, with a zero for each column.
    """
    products = np.zeros(rows.shape, np.float32)
    starts, columns, values = vectors
    for query in range(len(products)):
        for entry in range(queries.starts[query], queries.starts[query + 1]):
            spread[queries.columns[entry]] = queries.values[entry]
        for i in range(rows.shape[1]):
            row, total = rows[query, i], np.float32(0)
            if row >= 0:
                for place in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                    total += spread[columns[place]] * values[place]
                products[query, i] = total
        _fill_row(spread, queries, query, np.float32(0))
    return products


@kernel
def whole_product(queries: Csr, matrix: Csr, width: int) -> Floats:
    """Return ``queries @ matrix`` as a dense array of `width` columns."""
    product = np.zeros((len(queries.starts) - 1, width), np.float32)
    for query in range(len(product)):
        part = slice(queries.starts[query], queries.starts[query + 1])
        add_rows(product[query], queries.columns[part], queries.values[part], matrix)
    return product


@kernel
def product_top_k(
    queries: Csr,
    scales: Floats,
    matrix: Csr,
    offsets: Offsets,
    allowed: Mask,
    excluded: Csr,
    k: int,
    sums: Floats,
) -> tuple[Rows, Floats]:
    """Return the best `k` columns for each query, and their scores, best first.

    Args:
        queries: A sparse row for each query.
        scales: What each query multiplies the offsets by.
        matrix: The sparse matrix that the queries are multiplied with.
        offsets: The part of each column's score that needs no shared entry.
        allowed: Which columns may win.
        excluded: For each query, a row of further columns to leave out; or `NO_ROWS`.
        k: How many columns to return for a query.
        sums: Scratch space with a zero for each column. It is left as it was found.
    """
    best, scores = new_results(len(scales), k)
    buffer, excluding = new_buffer(k), len(excluded.starts) > 1
    top_offset = offsets.values[offsets.descending[0]] if len(offsets.descending) else np.float32(0)
    if len(sums) == 0 or k == 0:
        return best, scores
    for query in range(len(scales)):
        part, scale = slice(queries.starts[query], queries.starts[query + 1]), scales[query]
        rows = queries.columns[part]
        is_sparse = add_rows(sums, rows, queries.values[part], matrix) * SPARSE_SHARE < len(sums)
        if excluding:
            _fill_row(sums, excluded, query, NOTHING)
        search = _Search(buffer, sums, scale, offsets.values, scale * top_offset, allowed)
        _offer_untouched(search, offsets.descending, k)
        # Short rows weigh most, so they set a high bar before the sweep starts.
        _offer_rows(search, rows, matrix, len(sums) if is_sparse else len(sums) // 1024)
        if not is_sparse:
            _sweep(search)
        if excluding:
            _fill_row(sums, excluded, query, np.float32(0))
        finish(buffer, best[query], scores[query])
    return best, scores


@kernel
def _fill_row(sums: Floats, matrix: Csr, row: int, value: np.float32) -> None:
    for entry in range(np.uint64(matrix.starts[row]), np.uint64(matrix.starts[row + 1])):
        sums[matrix.columns[entry]] = value


@kernel
def _offer_untouched(search: _Search, descending: Rows, k: int) -> None:
    buffer, sums, scale, offsets, _, allowed = search
    for column in descending:
        if sums[column] == 0 and allowed[column]:
            offer(buffer, column, scale * offsets[column])
            k -= 1
            if k == 0:
                cut(buffer)
                return


@kernel
def _offer_rows(search: _Search, rows: Array, matrix: Csr, longest: int) -> None:
    """Offer and clear the columns of the rows that have at most `longest` entries."""
    buffer, sums, scale, offsets, highest_offset, allowed = search
    columns, bar = matrix.columns, bar_of(buffer)
    for row in rows:
        start, end = np.uint64(matrix.starts[row]), np.uint64(matrix.starts[row + 1])
        if end - start > longest:
            continue
        for entry in range(start, end):
            column = columns[entry]
            total = sums[column]
            sums[column] = 0
            if total + highest_offset >= bar and total > 0:
                score = total + scale * offsets[column]
                if score >= bar and allowed[column]:
                    offer(buffer, column, score)
                    bar = bar_of(buffer)


@kernel
def _sweep(search: _Search) -> None:
    """Offer and clear every column, skipping the blocks whose best can't win."""
    buffer, sums, scale, offsets, highest_offset, allowed = search
    passed = np.empty(BLOCK, np.uint64)
    for first in range(0, len(sums), BLOCK):
        start, end = np.uint64(first), np.uint64(min(first + BLOCK, len(sums)))
        bar, count = bar_of(buffer), 0
        if highest(sums, start, end) + highest_offset < bar:
            continue
        for column in range(start, end):
            count += sums[column] + scale * offsets[column] >= bar
        if count == 0:
            continue
        count = 0
        for column in range(start, end):  # gathered without a branch, which would be unpredictable
            passed[np.uint64(count)] = column
            count += (sums[column] + scale * offsets[column] >= bar) & (sums[column] > 0)
        for i in range(count):
            if allowed[passed[i]]:
                offer(buffer, passed[i], sums[passed[i]] + scale * offsets[passed[i]])
    sums[:] = 0
