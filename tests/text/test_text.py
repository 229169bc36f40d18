import numpy as np
import pytest
from hypothesis import given, strategies as st

from wantads import ModelError
from wantads.text import encoder
from wantads.text.languages import detect_language
from wantads.text.markup import prose_of, prose_of_html, prose_of_markdown
from wantads.text.sentences import LONGEST_SENTENCE, split_sentences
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


@given(st.lists(st.sampled_from(["word", "Two.", "a,", "\n", "...", "x" * 450]), max_size=150))
def test_sentences_are_short_and_lose_no_letter(pieces):
    text = " ".join(pieces)
    sentences = split_sentences(text)
    assert all(len(sentence) <= LONGEST_SENTENCE for sentence in sentences)
    assert list(filter(str.isalpha, "".join(sentences))) == list(filter(str.isalpha, text))


def test_a_wrapped_line_is_one_sentence():
    text = "After a long winter indoors I have decided that I do not\nwant a treadmill.\nShoes"
    assert split_sentences(text) == [text[:-6].replace("\n", " "), "Shoes"]


def test_even_a_tiny_page_loses_its_menu_and_code():
    page = (
        "<nav><a>Laptops</a></nav><article><p>I need a tent.</p><pre>I want a bike</pre></article>"
    )
    assert prose_of_html(page).text == "I need a tent."


def test_a_menu_that_is_never_closed_does_not_take_the_post_with_it():
    post = " ".join(f"I need tent number {n} for the trip." for n in range(12))
    assert post in prose_of_html(f"<body><nav><a>Home</a><div><p>{post}</p></div></body>").text


def test_quotes_code_and_link_targets_are_not_the_authors_words():
    markdown = "> I need a car\n\nI want a [tent](http://a.example).\n\n```\nbuy()\n```"
    assert prose_of_markdown(markdown).text == "I want a tent."
    assert prose_of("> I need a car\nQ&A &amp; <3").text == "Q&A & <3"
    assert (
        prose_of("<blockquote>Cars</blockquote><p>One</p><script>x()</script>Two").text
        == "One\nTwo"
    )


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Ich suche ein neues Fahrrad für den Weg zur Arbeit.", "de"),
        ("Mi abuela murió ayer y estoy muy triste.", "es"),
        ("我的狗死了", "zh"),
        ("Моя собака умерла вчера", "ru"),
        ("I need a hotel in Paris next week. Ma mère est morte hier soir.", "fr"),
        ("Merci", "en"),
        ("lol omg brb gonna grab pizza w jess l8r", "en"),
        ("Nikon D750, Sigma 35mm, Manfrotto tripod, Lowepro bag", "en"),
        ("I love the 拉面 at the place near my flat", "en"),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language


def test_a_vector_is_the_same_alone_and_in_a_batch():
    texts = ["a tent", "word " * 900, *(f"ad number {n}" for n in range(100))]
    embed = encoder.shared_encoder().embed
    np.testing.assert_array_equal(
        embed(texts)[:3], np.vstack([embed([text]) for text in texts[:3]])
    )


def test_the_encoder_loads_from_a_folder(tmp_path):
    for path in encoder._files(encoder.DEFAULT_ENCODER):
        (tmp_path / path.name).symlink_to(path)
    found, usual = (encoder.shared_encoder(source).embed(["tea"]) for source in (tmp_path, None))
    np.testing.assert_array_equal(found, usual)


def test_a_mistyped_encoder_folder_is_an_error_and_not_a_download():
    with pytest.raises(ModelError, match=r"folder my/encoder has no .* --encoder"):
        encoder.shared_encoder("my/encoder").embed(["tea"])
