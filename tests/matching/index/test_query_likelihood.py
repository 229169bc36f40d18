import numpy as np
import pytest
from hypothesis import given, strategies as st

from tests.formulas import QueryLikelihood
from wantads.core.kernels.top_k import top_k
from wantads.matching.index.query_likelihood import MU, LexicalIndex
from wantads.text.tokenizer import TOKENIZER

WORDS = ["tent", "tents", "stove", "the", "café", "帐篷", "x1", "boot"]


texts = st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join)


def assert_equals_formula(ads, queries, k, allowed):
    formula = QueryLikelihood([TOKENIZER.terms(ad) for ad in ads], MU)
    index, keys = LexicalIndex.of(ads), TOKENIZER.keys(queries)
    found = zip(queries, *index.candidates(keys, k, allowed), strict=True)
    for query, rows, scores in found:
        exact, size = formula.scores(TOKENIZER.terms(query)), min(k, allowed.sum())
        assert list(rows[size:]) == [-1] * (k - size)
        assert len(set(rows[:size])) == size
        assert allowed[rows[:size]].all()
        np.testing.assert_allclose(scores[:size], -np.sort(-exact[allowed])[:size], atol=1e-3)
        np.testing.assert_allclose(scores[:size], exact[rows[:size]], atol=1e-3)


@given(st.lists(texts, min_size=1, max_size=30), st.lists(texts, max_size=4), st.integers(1, 12))
def test_query_likelihood_equals_its_formula(ads, queries, k):
    assert_equals_formula(ads, [*queries, "unheard"], k, np.ones(len(ads), bool))


@pytest.mark.parametrize("length", [1, 4, 80])
def test_query_likelihood_equals_its_formula_on_a_large_skewed_inventory(length):
    rng = np.random.default_rng(length)

    def text(size):
        return " ".join(f"w{n}" for n in rng.zipf(1.2, size) % 5000)

    ads = [text(rng.integers(0, 30)) for _ in range(6000)]
    assert_equals_formula(ads, [text(length) for _ in range(25)], 10, rng.random(6000) < 0.8)


@given(st.lists(texts, min_size=1, max_size=12), st.lists(texts, max_size=5), st.data())
def test_an_edited_index_equals_one_built_afresh(old, new, data):
    kept = data.draw(st.lists(st.sampled_from(range(len(old + new))), min_size=1, unique=True))
    edited = LexicalIndex.of(old).edited(np.array(kept), LexicalIndex.of(new))
    fresh = LexicalIndex.of([(old + new)[row] for row in kept])
    keys, rows = TOKENIZER.keys([" ".join(WORDS), "stove"]), np.arange(len(kept))
    np.testing.assert_allclose(edited.evidence(keys, rows), fresh.evidence(keys, rows), atol=1e-5)
    np.testing.assert_allclose(edited.offsets, fresh.offsets, atol=1e-6)


@given(st.integers(1, 900), st.integers(1, 20), st.integers(0, 99))
def test_top_k_breaks_ties_by_the_lower_row(size, k, seed):
    scores = np.random.default_rng(seed).integers(-4, 4, (2, size)).astype(np.float32)
    rows, _ = top_k(scores, k)
    assert rows[:, :size].tolist() == np.argsort(-scores, axis=1, kind="stable")[:, :k].tolist()
