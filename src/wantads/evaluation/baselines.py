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

K1, B = 1.2, 0.75


def bm25(pages: Sequence[str], inventory: Inventory, top: int) -> list[Rows]:
    """Lucene's variant, over the postings that query likelihood uses."""
    index, size = inventory.words, len(inventory.live)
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
    none = Offsets.none(size)
    found = product_top_k(
        queries, lengths, matrix, none, inventory.live, NO_ROWS, top, scratch_space.zeros(size)
    )
    return [rows[rows >= 0] for rows in found[0]]


def cosine(pages: Sequence[str], inventory: Inventory, top: int, encoder: Encoder) -> list[Rows]:
    found = inventory.nearest(encoder.embed(pages, "Embedding pages"), top, inventory.live)
    return [rows[rows >= 0] for rows in found]
