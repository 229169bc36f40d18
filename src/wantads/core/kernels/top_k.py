"""The one top-k. Higher scores win, and the lower row wins a tie.

A score and its row pack into one integer that sorts the same way. Offers that beat the bar are
appended to a buffer, and a full buffer is cut back to its best k, which raises the bar. That has
none of a heap's unpredictable branches. A place that nothing filled has row -1 and score -inf.
"""

import numpy as np

from wantads.core.arrays import Floats, Rows
from wantads.core.kernels.jit import kernel

BLOCK = 128
NOTHING = np.float32(-np.inf)
_K, _COUNT, _BAR, _FIRST = range(4)  # a buffer's header, and where its entries start
_ROW_MASK = 0xFFFFFFFF
_NO_BAR = (-0x7F800000 << 32) | _ROW_MASK  # what -inf packs to at best
_COUNTED_SORT = 400  # up to this many entries, ranking each by counting is quicker than sorting


@kernel
def new_results(count: int, k: int) -> tuple[Rows, Floats]:
    """Return empty rows and scores for `count` queries with `k` places each."""
    return np.full((count, k), -1, np.int64), np.full((count, k), NOTHING, np.float32)


@kernel
def new_buffer(k: int) -> Rows:
    """Return an empty buffer, with room for twice `k` entries and as much again to sort them in."""
    buffer = np.empty(_FIRST + 4 * k, np.int64)
    buffer[_K], buffer[_COUNT], buffer[_BAR] = k, 0, _NO_BAR
    return buffer


@kernel
def _ordered(score: float | np.float32) -> np.int32:
    """Return a float as an integer of the same order, whose maximum the compiler can vectorise."""
    bits = np.float32(score).view(np.int32)
    return np.int32(bits if bits >= 0 else -(bits & 0x7FFFFFFF))


@kernel
def _score_of(ordered: np.int32) -> np.float32:
    size = np.int32(abs(ordered)).view(np.float32)
    return size if ordered >= 0 else -size


@kernel
def bar_of(buffer: Rows) -> np.float32:
    """Return the bar of `buffer`: no score below it can still win."""
    return _score_of(buffer[_BAR] >> 32)


@kernel
def offer(buffer: Rows, row: int | np.integer, score: float | np.float32) -> None:
    """Add `row` to `buffer` if its `score` beats the bar."""
    packed = (np.int64(_ordered(score)) << 32) | (_ROW_MASK - np.int64(row))
    buffer[_FIRST + buffer[_COUNT]] = packed
    buffer[_COUNT] += packed > buffer[_BAR]
    if buffer[_COUNT] == 2 * buffer[_K]:
        cut(buffer)


@kernel
def cut(buffer: Rows) -> None:
    """Sort the entries of `buffer`, best first, keep k of them, and raise the bar."""
    k, count = buffer[_K], buffer[_COUNT]
    entries, spare = buffer[_FIRST : _FIRST + count], buffer[_FIRST + 2 * k :]
    if count > _COUNTED_SORT:
        spare[:count] = -np.sort(-entries)
    else:
        for i in range(len(entries)):
            entry, better = entries[i], 0
            for j in range(len(entries)):
                better += entries[j] > entry
            spare[better] = entry
    buffer[_COUNT] = min(count, k)
    for i in range(min(count, k)):
        entries[i] = spare[i]
    if count >= k:
        buffer[_BAR] = entries[k - 1]


@kernel
def finish(buffer: Rows, rows: Rows, scores: Floats) -> None:
    """Write the winners to `rows` and `scores`, and empty `buffer` for the next query."""
    cut(buffer)
    for i in range(buffer[_COUNT]):
        entry = buffer[_FIRST + i]
        rows[i], scores[i] = _ROW_MASK - (entry & _ROW_MASK), _score_of(entry >> 32)
    buffer[_COUNT], buffer[_BAR] = 0, _NO_BAR


@kernel
def highest(scores: Floats, start: np.uint64, end: np.uint64) -> np.float32:
    """Return the maximum of ``scores[start:end]``, or -inf if there are none."""
    best = _ordered(NOTHING)
    for row in range(start, end):
        best = max(best, _ordered(scores[row]))
    return _score_of(best)


@kernel
def offer_all(buffer: Rows, offered: Floats) -> None:
    """Offer every row to an empty buffer, looking inside few blocks.

    The k-th highest of the blocks' maxima is a score that at least k rows reach.
    """
    k = buffer[_K]
    size = BLOCK if 2 * k * BLOCK <= len(offered) else BLOCK // 4  # it takes well over k blocks
    maxima = np.empty((len(offered) + size - 1) // size, np.float32)
    for block in range(len(maxima)):
        end = min((block + 1) * size, len(offered))
        maxima[block] = highest(offered, np.uint64(block * size), np.uint64(end))
    floor = np.partition(maxima, len(maxima) - k)[len(maxima) - k] if k <= len(maxima) else NOTHING
    for block in range(len(maxima)):
        if maxima[block] >= floor:
            for row in range(block * size, min((block + 1) * size, len(offered))):
                if offered[np.uint64(row)] >= floor:
                    offer(buffer, row, offered[np.uint64(row)])
                    floor = max(floor, bar_of(buffer))


@kernel
def top_k(offered: Floats, k: int) -> tuple[Rows, Floats]:
    """Return the best `k` columns of each row of `offered`, and their scores. -inf never wins."""
    rows, scores = new_results(len(offered), k)
    buffer = new_buffer(k)
    if k == 0:
        return rows, scores
    for query in range(len(offered)):
        offer_all(buffer, offered[query])
        finish(buffer, rows[query], scores[query])
    return rows, scores


@kernel
def top_entries(starts: Rows, keys: Floats, k: int, kept: Rows) -> None:
    """Fill `kept` with each run's entries that have the `k` highest keys, best first."""
    buffer, scores, filled = new_buffer(k), np.empty(k, np.float32), 0
    for run in range(len(starts) - 1):
        for entry in range(starts[run], starts[run + 1]):
            offer(buffer, entry, keys[entry])
        finish(buffer, kept[filled:], scores)
        filled += min(starts[run + 1] - starts[run], k)
