"""The words around an ad, in real decisions."""

import pytest

from tests.servers import stock
from wantads.auction.viewer_reasons import ViewerReason
from wantads.core.settings import Settings, change_settings
from wantads.serving.phrasebook import Phrasebook

HEBREW = {"text": "אנחנו יוצאים לטיול ביוני, ואני צריך אוהל חדש ושק שינה."}


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ({"id": "camp"}, ("en", "ltr", "This site")),
        ({"id": "camp", "lang": "es_MX"}, ("es", "ltr", "Este sitio")),
        ({"id": "camp", "lang": "FA"}, ("fa", "rtl", "این سایت")),
        ({"id": "camp", "lang": "fi"}, ("en", "ltr", "This site")),
        (HEBREW, ("he", "rtl", "האתר הזה")),
        (HEBREW | {"lang": "fi"}, ("he", "rtl", "האתר הזה")),
        (HEBREW | {"lang": "en-GB"}, ("en", "ltr", "This site")),
    ],
)
def test_the_stated_language_comes_first_then_the_detected_one_then_english(site, page, expected):
    change_settings(stock(site).storage.settings_file, languages="he")
    decision = site.decide(page)
    assert (decision.words.language, decision.words.direction, decision.ads[0].paid_by) == expected


def test_a_decision_follows_the_settings_and_has_no_words_without_ads(site):
    page = {"id": "camp", "lang": "es"}
    assert stock(site).decide(page).words.ad == "Anuncio"
    words = {"es": {"ad": "Publicidad", "page": "Va con la página."}}
    change_settings(site.storage.settings_file, name="El Blog", words=words)
    decision = site.decide(page)
    assert (decision.words.ad, decision.words.paid_for_by) == ("Publicidad", "Pagado por {payer}")
    assert (decision.ads[0].why, decision.ads[0].advertiser) == ("Va con la página.", "El Blog")
    assert site.decide({"id": "sad", "lang": "es"}).words is None


def test_an_arabic_ad_runs_right_to_left_although_it_opens_with_a_latin_name(site):
    text = "خيمة خفيفة لشخصين، تبقى جافة في العاصفة وتناسب كل رحلات التخييم في الجبال."
    ad = {"id": "a", "title": "Fellside خيمة لشخصين", "description": text}
    site.import_("ads", [ad | {"url": "https://shop.example/"}])
    [shown] = site.decide().ads
    assert (shown.language, shown.direction) == ("ar", "rtl")


def test_a_region_falls_back_on_its_language_and_a_new_language_on_english():
    words = {
        "pt": {"ad": "Publicidade", "site_name": "O Blogue"},
        "pt-PT": {"why_this_ad": "Porquê?"},
        "en": {"why_this_ad": "Why?"},
        "ur": {"ad": "اشتہار"},
    }
    phrasebook = Phrasebook(Settings(name="The Blog", words=words))

    def found(language):
        phrases = phrasebook.find(language)
        return phrases.tag_words.ad, phrases.tag_words.why_this_ad, phrases.site_name

    assert found("pt-PT") == ("Publicidade", "Porquê?", "O Blogue")
    assert found("pt-BR") == ("Publicidade", "Por que este anúncio?", "O Blogue")
    assert found("de") == ("Anzeige", "Warum diese Anzeige?", "The Blog")
    assert found("ur") == ("اشتہار", "Why?", "The Blog")
    assert phrasebook.find("ur-PK").tag_words.direction == "rtl"


def test_chinese_sentences_are_joined_without_a_space():
    chinese = Phrasebook(Settings()).find("zh-Hans-CN")
    assert chinese.why([ViewerReason.PICKED, ViewerReason.PAGE]) == (
        "由本页作者挑选。根据本页内容选择。"
    )


def test_a_spanish_page_gets_spanish_words_with_default_settings(site):
    page = {"text": "Nos vamos de acampada en junio y necesito una tienda de campaña nueva."}
    assert stock(site).decide(page).words.why_this_ad == "¿Por qué este anuncio?"
