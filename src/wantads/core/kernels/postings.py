"""Turns a query's terms into rows of the postings matrix.

A row of that matrix is a *run*: the ads that hold one term the same number of times. Its key is
the term's key with that count in the low bits, so a term's runs are neighbours in sorted order.
"""

import numpy as np

from wantads.core.arrays import Array, Floats, Rows
from wantads.core.kernels.jit import kernel
from wantads.core.kernels.sparse_product import Csr

COUNT_BITS = np.uint64(12)


@kernel
def runs_of_terms(
    starts: Rows, terms: Array, weights: Floats, run_keys: Array, run_weights: Floats
) -> tuple[Csr, Floats]:
    """Return each query as weighted runs, and its length over the terms that any ad holds.

    Args:
        starts: Where each query's terms start.
        terms: The keys of all the queries' terms.
        weights: The weight of each term. It is empty when every term weighs 1.
        run_keys: The keys of the runs, in ascending order.
        run_weights: The weight of each run.
    """
    firsts, ends = _runs_by_term(terms, run_keys)
    most = (ends - firsts).sum()
    runs, values = np.empty(most, np.uint32), np.empty(most, np.float32)
    run_starts, lengths = np.zeros(len(starts), np.int64), np.zeros(len(starts) - 1, np.float32)
    # Merging a repeated term only saves time, so a small table that sometimes forgets will do.
    last_seen = np.full(512, -1, np.int64)
    size = 0
    for query in range(len(lengths)):
        for i in range(starts[query], starts[query + 1]):
            weight = weights[i] if len(weights) else np.float32(1)
            lengths[query] += weight * (ends[i] > firsts[i])
            for run in range(firsts[i], ends[i]):
                place = last_seen[run & 511]
                if place < run_starts[query] or runs[place] != run:
                    place = last_seen[run & 511] = size
                    runs[place], values[place] = run, 0
                    size += 1
                values[place] += weight * run_weights[run]
        run_starts[query + 1] = size
    return Csr(run_starts, runs[:size], values[:size]), lengths


@kernel
def _runs_by_term(terms: Array, run_keys: Array) -> tuple[Rows, Rows]:
    """Find each term's runs, by binary searches that advance in step, so cache misses overlap."""
    firsts, ends = np.zeros(len(terms), np.int64), np.empty(len(terms), np.int64)
    size = len(run_keys)
    while size > 0:
        half = (size + 1) >> 1
        for i in range(len(terms)):
            firsts[i] += half * (run_keys[np.uint64(firsts[i] + half - 1)] < terms[i])
        size -= half
    for i in range(len(terms)):
        end = firsts[i]
        while end < len(run_keys) and run_keys[end] >> COUNT_BITS == terms[i] >> COUNT_BITS:
            end += 1
        ends[i] = end
    return firsts, ends
