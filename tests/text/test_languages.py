import pytest

from wantads.text.languages import detect_language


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
