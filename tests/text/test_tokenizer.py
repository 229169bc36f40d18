import pytest
from hypothesis import given, strategies as st

from wantads.text.tokenizer import TOKENIZER, Tokenizer, term_key


def test_terms_ignore_case_accents_inflection_and_stop_words():
    assert TOKENIZER.terms("I’ll love the CAFÉS—Tom's ＴＥＮＴＳ") == [
        "love",
        "cafe",
        "tom",
        "tent",
    ]


@pytest.mark.parametrize(
    ("units", "terms"),
    [
        ("words", ["牛仔", "外套"]),
        ("unigrams", list("牛仔外套")),
        ("bigrams", ["牛仔", "仔外", "外套"]),
    ],
)
def test_chinese_units(units, terms):
    assert Tokenizer(units).terms("牛仔外套。") == terms


@given(st.text())
def test_keys_are_the_hashes_of_the_terms(text):
    assert TOKENIZER.keys([text]).keys.tolist() == list(map(term_key, TOKENIZER.terms(text)))
