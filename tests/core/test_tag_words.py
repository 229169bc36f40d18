import pytest

from wantads import InputError
from wantads.core.settings import Settings, change_settings, read_settings
from wantads.core.tag_words import checked_words, shipped_words
from wantads.text.languages import MULTILINGUAL


def test_every_language_that_is_read_has_every_word():
    shipped = shipped_words()
    assert set(shipped) == MULTILINGUAL | {"en", "he", "fa"}
    assert checked_words(shipped) == shipped
    assert all(words.keys() == shipped["en"].keys() for words in shipped.values())


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('words = "Ad"', "words needs a language and a name"),
        ('words.ad = "Advert"', "words.ad needs a language and a name"),
        ('words.jp.ad = "PR"', "words.jp: that is no language code"),
        ('words.german.ad = "Werbung"', "words.german: that is no language code"),
        ('words.es.add = "Publicidad"', "words.es.add: there is no such word.*ad, paid_for_by"),
        ('[words.es]\nad = "Publicidad"\ncurrency = "EUR"', "words.es.currency.*belong above"),
        ('words.es.ad = " "', "words.es.ad needs a text"),
        ("words.es.ad = 1", "words.es.ad needs a text"),
        ('words.en.paid_for_by = "Sponsored by"', "needs {payer} once"),
        ('words.en.paid_for_by = "From {payor}"', "needs {payer} once"),
        ('words.en.ad = "Ad from {payer}"', "words.en.ad takes nothing in braces"),
        ('words.pt-BR.ad = "A"\nwords.pt_br.ad = "B"', "words.pt_br: .* given twice"),
    ],
)
def test_a_typo_is_named(write, lines, message):
    with pytest.raises(InputError, match=f"wantads.toml: .*{message}"):
        read_settings(write("wantads.toml", lines))


@pytest.mark.parametrize("added", ['words.pt-BR.ad = "Olá"', '[words.pt-BR]\nad = "Olá"'])
def test_words_can_be_added_to_a_new_file_and_survive_a_change(write, added):
    path = write("wantads.toml", f"{Settings().to_toml()}{added}\n".replace('currency = ""\n', ""))
    change_settings(path, currency="EUR")
    expected = Settings(currency="EUR", words={"pt-br": {"ad": "Olá"}})
    assert read_settings(path) == expected
    assert read_settings(write("again.toml", expected.to_toml())) == expected
