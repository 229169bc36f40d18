import pytest

from wantads.text.part_of_speech import noun_phrases, tag


@pytest.mark.parametrize(
    ("sentence", "phrases"),
    [
        ("I need a waterproof tent and some warm boots.", ["waterproof tent", "warm boots"]),
        ("We bought something for the children in New York.", ["children", "New York"]),
        ("I enjoy hiking.", ["hiking"]),
    ],
)
def test_noun_phrases(sentence, phrases):
    assert noun_phrases(sentence) == phrases


def test_inflected_and_unknown_words_are_tagged():
    tags = [token.tag for token in tag("She wants 2 cheaper blorps quickly!")]
    assert tags == ["PRP", "VBZ", "CD", "JJR", "NNS", "RB", "SYM"]
