"""What a publisher would try first: BM25, or an encoder's cosine, on the whole page."""

from collections.abc import Sequence

import numpy as np

from wantads.core.arrays import Rows, read_only
from wantads.core.kernels import scratch_space
from wantads.core.kernels.postings import runs_of_terms
from wantads.core.kernels.sparse_product import ALL_ONES, NO_ROWS, Csr, Offsets, product_top_k
from wantads.matching.index.inventory import Inventory
from wantads.matching.index.query_likelihood import counts_and_terms
from wantads.text.encoder import Encoder
from wantads.text.tokenizer import TOKENIZER

K1 = 1.2
B = 0.75


def bm25(pages: Sequence[str], inventory: Inventory, top: int) -> list[Rows]:
    """Return the rows of the `top` ads of `inventory` for each of `pages`, by BM25.

    This is Lucene's variant of the formula, over the postings that query likelihood uses.
    """
    index = inventory.words
    size = len(inventory.live)
    counts, terms = counts_and_terms(index.run_keys)
    run_sizes = np.diff(index.starts)
    holders = np.bincount(terms, run_sizes)[terms]
    idf = np.log1p((len(inventory) - holders + 0.5) / (holders + 0.5))
    count = np.repeat(counts, run_sizes)
    relative_length = index.lengths[index.rows] * len(inventory) / max(index.lengths.sum(), 1)
    saturated = count / (count + K1 * (1 - B + B * relative_length))
    matrix = Csr(index.starts, index.rows, read_only(saturated.astype(np.float32)))
    weights = read_only(idf.astype(np.float32))
    queries, lengths = runs_of_terms(*TOKENIZER.keys(pages), ALL_ONES, index.run_keys, weights)
    offsets = Offsets.none(size)
    space = scratch_space.zeros(size)
    best, _ = product_top_k(queries, lengths, matrix, offsets, inventory.live, NO_ROWS, top, space)
    return [rows[rows >= 0] for rows in best]


def cosine(pages: Sequence[str], inventory: Inventory, top: int, encoder: Encoder) -> list[Rows]:
    """Return the rows of the `top` ads of `inventory` that `encoder` puts nearest to each page."""
    best = inventory.nearest(encoder.embed(pages, "Embedding pages"), top, inventory.live)
    return [rows[rows >= 0] for rows in best]
