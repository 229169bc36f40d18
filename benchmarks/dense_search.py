"""Dense search over 138,907 ads, one thread and one query a call, beside a float32 scan."""

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import ad_texts, data_folder, page_texts, race, show
from wantads.matching.index.vector_index import VectorIndex
from wantads.text.encoder import shared_encoder


def scan(vectors, query):
    return np.argpartition(vectors @ query, -10)[-10:]


def main():
    data, encoder = data_folder(__doc__), shared_encoder()
    vectors = encoder.embed(ad_texts(data), "Embedding ads")
    index, allowed = VectorIndex.of(vectors), np.ones(len(vectors), bool)
    pages = page_texts(data)[:300]
    for title, texts in (
        ("Whole pages", pages),
        ("Their first four words", [" ".join(p.split()[:4]) for p in pages]),
    ):
        queries = encoder.embed(texts)
        with threadpool_limits(1):
            searches = {
                "wantads": lambda q=queries: [
                    index.candidates(each[None], 10, allowed) for each in q
                ],
                "float32 scan": lambda q=queries: [scan(vectors, each) for each in q],
            }
            show(f"{title}, a query", race(searches, rounds=3), per=len(queries))
        exact = queries @ vectors.T
        found = np.take_along_axis(exact, index.candidates(queries, 10, allowed)[0], axis=1)
        print(f"  recall@10: {(found >= np.sort(exact)[:, -10, None]).mean():.3f}")


if __name__ == "__main__":
    main()
