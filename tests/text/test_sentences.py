from hypothesis import given, strategies as st

from wantads.text.sentences import LONGEST_SENTENCE, split_sentences


@given(st.lists(st.sampled_from(["word", "Two.", "a,", "\n", "...", "x" * 450]), max_size=150))
def test_sentences_are_short_and_lose_no_letter(pieces):
    text = " ".join(pieces)
    sentences = split_sentences(text)
    assert all(len(sentence) <= LONGEST_SENTENCE for sentence in sentences)
    assert list(filter(str.isalpha, "".join(sentences))) == list(filter(str.isalpha, text))


def test_a_wrapped_line_is_one_sentence():
    text = "After a long winter indoors I have decided that I do not\nwant a treadmill.\nShoes"
    assert split_sentences(text) == [text[:-6].replace("\n", " "), "Shoes"]


def test_chinese_and_japanese_end_at_their_own_marks():
    assert split_sentences("我想买帐篷。你呢？要3.5元！", "zh") == [
        "我想买帐篷。",
        "你呢？",
        "要3.5元！",
    ]
    assert split_sentences("テントが欲しい。本当？はい", "ja") == [
        "テントが欲しい。",
        "本当？",
        "はい",
    ]


def test_a_language_without_rules_of_its_own_is_still_split():
    assert split_sentences("Een ding. Twee dinge.", "xx") == ["Een ding.", "Twee dinge."]
