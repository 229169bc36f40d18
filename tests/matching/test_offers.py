import pytest

from wantads.matching.index.ad_columns import Ad
from wantads.matching.index.inventory import Creative
from wantads.matching.offers import is_offered
from wantads.text.encoder import shared_encoder


@pytest.mark.parametrize(
    ("want", "language", "title", "expected"),
    [
        ("coffee machine", "en", "Fresh-roasted coffee beans", False),
        ("coffee machine", "en", "Coffee beans", False),
        ("coffee machine", "en", "Drip coffee maker", True),
        ("coffee machine", "en", "Barista Pro espresso machine", True),
        ("dog bed", "en", "Grain-free dog food", False),
        ("tent", "en", "Pocket camping stove", False),
        ("new tent", "en", "Fellside two-person tent", True),
        ("sofa", "en", "Comfy couches", True),
        ("kaffeemaschine", "de", "Frisch geröstete Kaffeebohnen", False),
        ("kaffeemaschine", "de", "Kaffeemaschinen im Angebot", True),
        ("machine à café", "fr", "Café en grains", False),
        ("咖啡机", "zh", "新鲜烘焙咖啡豆", False),
    ],
)
def test_sharing_a_topic_is_not_offering_the_thing(want, language, title, expected):
    [vector] = shared_encoder().embed([title], multilingual=language != "en")
    creative = Creative(0, Ad("a", title), vector, title, "")
    assert is_offered(creative, want, language, shared_encoder()) == expected
