import pytest

from wantads import Matcher, Page
from wantads.matching.profiles import Profile, stated_profile


def test_a_profile_adds_up_and_drops_what_is_avoided():
    profile = Profile.of([("Tea", 1), ("golf", 9), ("jazz", 1), ("tea ", 3)], avoids=["Golf"])
    assert profile.interests == (("Tea", 1), ("jazz", 0.25))


@pytest.mark.parametrize(
    ("text", "language", "items"),
    [
        ("hiking, jazz, sudoku", "en", ["hiking", "jazz", "sudoku"]),
        ("Wandern, Kochen, Fotografie", "de", ["Wandern", "Kochen", "Fotografie"]),
        ("露营、咖啡；摄影", "zh", ["露营", "咖啡", "摄影"]),
    ],
)
def test_a_list_of_interests_has_a_language(text, language, items):
    profile = stated_profile(text)
    assert [interest for interest, _ in profile.interests] == items
    assert dict(profile.languages) == ({} if language == "en" else dict.fromkeys(items, language))


def test_foreign_prose_is_read():
    profile = stated_profile("Ich liebe Kaffee. Ich hasse Golf.")
    assert [interest for interest, _ in profile.interests] == ["Kaffee"]
    assert profile.avoids == ("Golf",)


def test_foreign_prose_says_nothing_while_it_cannot_be_read(monkeypatch, tmp_path):
    monkeypatch.setenv("WANTADS_MULTILINGUAL", str(tmp_path))
    assert stated_profile("Ich mag kein Golf, Tennis oder Reiten.") == Profile()


def test_foreign_interests_find_ads():
    ads = [
        {"id": "coffee", "title": "Frisch geröstete Kaffeebohnen aus der eigenen Rösterei"},
        {"id": "car", "title": "Günstige Versicherung für Ihr Auto"},
    ]
    [matches] = Matcher(ads).match(Page("Heute ist Dienstag."), profile="Kaffee")
    assert [ad.id for ad in matches.ads] == ["coffee"]
