"""Lexical search, from text to the top 10 of 138,907 ads, beside bm25s, tantivy and PISA."""

from benchmarks.common import ad_texts, data_folder, one_thread, page_texts, race, show

one_thread()

import random
import tempfile

import bm25s
import numpy as np
import pandas as pd
import Stemmer
import tantivy
from pyterrier_pisa import PisaIndex

from tests.formulas import QueryLikelihood
from wantads.matching.index.query_likelihood import MU, LexicalIndex
from wantads.text import tokenizer
from wantads.text.tokenizer import STOP_WORDS, TOKENIZER, words

STEMMER = Stemmer.Stemmer("english")


def content_words(text):
    return [word for word in words(text) if word.isalnum() and word not in STOP_WORDS]


def bm25s_terms(texts, **options):
    stop_words = list(STOP_WORDS)
    return bm25s.tokenize(
        texts, stopwords=stop_words, stemmer=STEMMER, show_progress=False, **options
    )


def bm25s_index(ads):
    index = bm25s.BM25(backend="numba")
    index.index(bm25s_terms(ads), show_progress=False)
    return index


def our_index(ads):
    tokenizer.TOKENIZER._packed_keys.clear()  # no stems left from the round before
    return LexicalIndex.of(ads)


def our_search(ads):
    index, allowed = our_index(ads), np.ones(len(ads), bool)
    return lambda texts: index.candidates(TOKENIZER.keys(texts), 10, allowed)


def bm25s_search(ads):
    index = bm25s_index(ads)
    return lambda texts: index.retrieve(
        bm25s_terms(texts, return_ids=False), k=10, n_threads=1, show_progress=False
    )


def tantivy_search(ads):
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="en_stem", index_option="freq")
    index = tantivy.Index(builder.build())
    writer = index.writer(heap_size=500_000_000, num_threads=1)
    for ad in ads:
        writer.add_document(tantivy.Document(text=ad))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()
    return lambda texts: [
        searcher.search(index.parse_query(" ".join(content_words(text)), ["text"]), 10, count=False)
        for text in texts
    ]


def pisa_searches(ads, folder):
    index = PisaIndex(folder, text_field="text", threads=1)
    index.index({"docno": str(row), "text": ad} for row, ad in enumerate(ads))

    def search(algorithm):
        retriever = index.bm25(num_results=10, query_algorithm=algorithm)
        return lambda texts: retriever(pd.DataFrame({"qid": range(len(texts)), "query": texts}))

    return {f"PISA, {name}": search(name) for name in ("maxscore", "block_max_wand")}


def agreeing(ads, search, queries):
    """How many queries get the formula's ten best scores, on rows that do have those scores."""
    formula = QueryLikelihood([TOKENIZER.terms(ad) for ad in ads], MU)
    count = 0
    for query, rows, scores in zip(queries, *search(queries), strict=True):
        exact = formula.scores(TOKENIZER.terms(query))
        best = np.sort(exact)[::-1][:10]
        count += np.allclose(scores, best, atol=1e-3) and np.allclose(exact[rows], best, atol=1e-3)
    return count


def main():
    data = data_folder(__doc__)
    ads, pages, draw = ad_texts(data), page_texts(data), random.Random(0)
    sources = [found for page in pages if len(found := content_words(page)) >= 4]
    short = [" ".join(draw.sample(found, 4)) for found in sources * 8]
    indexing = {"wantads": lambda: our_index(ads), "bm25s": lambda: bm25s_index(ads)}
    show("Indexing", race(indexing, rounds=3), unit="s")
    with tempfile.TemporaryDirectory() as folder:
        ours = our_search(ads)
        searches = {
            "wantads": ours,
            "wantads, one query a call": lambda texts: [ours([text]) for text in texts],
            "bm25s (Numba)": bm25s_search(ads),
            "tantivy": tantivy_search(ads),
        } | pisa_searches(ads, folder)
        for title, queries in (("Whole pages", pages), ("Four words", short)):
            runs = {name: lambda s=search, q=queries: s(q) for name, search in searches.items()}
            show(f"{title}, a query", race(runs), per=len(queries))
            print(f"  equal to the formula: {agreeing(ads, ours, queries[:200])} of 200")


if __name__ == "__main__":
    main()
