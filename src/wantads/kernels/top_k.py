"""The one top-k. Higher scores win, and the lower row wins a tie.

The best rows so far are a heap in two arrays, whose root is the one to beat. A place that
nothing filled has row -1 and score -inf.
"""

import numpy as np

from wantads.foundation.arrays import Floats, Rows
from wantads.kernels.compile import kernel

Row = int | np.int64
BLOCK = 128
NOTHING = np.float32(-np.inf)


@kernel
def new_heaps(count: int, k: int) -> tuple[Rows, Floats]:
    return np.full((count, k), -1, np.int64), np.full((count, k), NOTHING, np.float32)


@kernel
def beats(score: float, row: Row, other_score: float, other_row: int) -> bool:
    return (score > other_score) | ((score == other_score) & bool(row < other_row))


@kernel
def replace_root(rows: Rows, scores: Floats, size: int, row: Row, score: float) -> None:
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size:
            child += beats(scores[child], rows[child], scores[child + 1], rows[child + 1])
        if not beats(score, row, scores[child], rows[child]):
            break
        rows[place], scores[place] = rows[child], scores[child]
        place = child
    rows[place], scores[place] = row, score


@kernel
def sort_heap(rows: Rows, scores: Floats) -> None:
    """Put the best first."""
    for size in range(len(rows) - 1, 0, -1):
        row, score = rows[size], scores[size]
        rows[size], scores[size] = rows[0], scores[0]
        replace_root(rows, scores, size, row, score)


@kernel
def offer_all(rows: Rows, scores: Floats, offered: Floats) -> None:
    """Offer every row to an empty heap, looking inside few blocks.

    The k-th highest of the blocks' maxima is a score that at least k rows reach.
    """
    k = len(rows)
    maxima = np.empty((len(offered) + BLOCK - 1) // BLOCK, np.float32)
    for block in range(len(maxima)):
        end = min((block + 1) * BLOCK, len(offered))
        maxima[block] = highest(offered, np.uint64(block * BLOCK), np.uint64(end))
    floor = _kth_highest(maxima, k)
    for block in range(len(maxima)):
        if maxima[block] >= floor:
            for row in range(block * BLOCK, min((block + 1) * BLOCK, len(offered))):
                score = offered[np.uint64(row)]
                if score >= floor and score > scores[0]:
                    replace_root(rows, scores, k, row, score)


@kernel
def highest(scores: Floats, start: np.uint64, end: np.uint64) -> np.float32:
    """Compares the floats as ordered integers, whose maximum the compiler does vectorise."""
    found = np.int32(-(2**31))
    for row in range(start, end):
        found = max(found, _ordered(np.float32(scores[row]).view(np.int32)))
    return np.int32(_ordered(found)).view(np.float32)


@kernel
def _ordered(bits: np.int32) -> np.int32:
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@kernel
def _kth_highest(values: Floats, k: int) -> np.float32:
    rows, scores = np.full(k, -1, np.int64), np.full(k, NOTHING, np.float32)
    for row in range(len(values)):
        if values[row] > scores[0]:
            replace_root(rows, scores, k, row, values[row])
    return np.float32(scores[0])


@kernel
def top_k(offered: Floats, k: int) -> tuple[Rows, Floats]:
    """The best `k` columns of each row of `offered`. A score of -inf is never chosen."""
    rows, scores = new_heaps(len(offered), k)
    for query in range(len(offered)):
        offer_all(rows[query], scores[query], offered[query])
        sort_heap(rows[query], scores[query])
    return rows, scores
