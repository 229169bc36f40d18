import pytest

import wantads
from tests.servers import ADS, ad_row
from wantads import Page

PIANOS = [
    {"id": "digital", "title": "Digital pianos", "description": "Weighted keys and headphones."},
    {"id": "acoustic", "title": "Acoustic upright pianos", "description": "Restored and tuned."},
]
GERMAN_ADS = [
    {
        "id": "zelt",
        "title": "Leichte Zelte für zwei",
        "description": "Bleibt auch bei Sturm trocken.",
    },
    {
        "id": "hotel",
        "title": "Hotels am Meer",
        "description": "Jetzt ein Zimmer mit Frühstück buchen.",
    },
    {
        "id": "auto",
        "title": "Autoleasing ab 99 Euro",
        "description": "Ihr neuer Wagen für wenig Geld.",
    },
]


def scores(ads, text):
    [matches] = wantads.Matcher(ads).match(Page(text))
    return {ad.id: ad.score for ad in matches.ads}


def test_a_score_is_the_same_in_any_inventory():
    text = "We are going camping in June. I need a new tent."
    alone = scores([ad_row("tent")], text)["tent"]
    assert scores([ad_row(key) for key in ADS], text)["tent"] == pytest.approx(alone, abs=1e-3)


def test_no_ad_is_shown_where_none_fits():
    assert not scores([ad_row("loan"), ad_row("piano")], "I need a new tent for our camping trip.")


def test_a_refused_variety_does_not_veto_the_wanted_one():
    assert list(scores(PIANOS, "I want a digital piano. I don't want an acoustic piano.")) == [
        "digital"
    ]


def test_the_subject_outweighs_a_passing_phrase():
    ads = [
        {"id": "boxes", "title": "Storage boxes and shelves", "description": "Tidy every closet."},
        {"id": "run", "title": "Marathon running shoes", "description": "Light and fast."},
    ]
    rooms = ("hall", "kitchen", "attic", "garage", "bedroom", "office", "cellar", "nursery", "shed")
    steps = [
        f"Declutter the {room}. Sort its clutter into boxes, and give the rest away."
        for room in rooms
    ]
    text = "\n".join(["How to declutter a house", *steps, "I love a good marathon of tidying."])
    assert list(scores(ads, text)) == ["boxes"]


def test_a_foreign_page_is_matched_by_meaning_in_its_own_language_or_in_english():
    text = "Im Sommer gehen wir campen, und ich brauche ein neues Zelt. Es darf 200 Euro kosten."
    assert list(scores(GERMAN_ADS, text)) == ["zelt"]
    assert next(iter(scores([ad_row(key) for key in ADS], text))) == "tent"
    assert list(scores([*GERMAN_ADS, ad_row("tent")], text)) == ["zelt"]
    assert list(scores([*GERMAN_ADS, ad_row("tent")], "I need a new tent.")) == ["tent"]
