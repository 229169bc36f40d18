import csv
import shutil

import pytest

import wantads
from tests.conftest import EXAMPLES
from wantads import InputError, Page
from wantads.matching.index.inventory import Segment
from wantads.text.encoder import Encoder

FIGURE_1 = Page(
    "Very sad. The baby hasn't moved in two days. We are super duper worried and thinking about "
    "cancelling the trip to Europe. We're going to the doctors right now.",
    title="Sad",
)
NOTHING = Page("The meeting was moved from Tuesday to Wednesday. It is now at half past two.")
with (EXAMPLES / "ads.csv").open(encoding="utf-8") as file:
    ADS = list(csv.DictReader(file))


def ids(matcher, page, **options):
    [matches] = matcher.match(Page(page) if isinstance(page, str) else page, **options)
    return [ad.id for ad in matches.ads]


@pytest.fixture
def embedded(monkeypatch):
    """The texts that reach the real encoder."""
    seen, embed = [], Encoder.embed
    monkeypatch.setattr(
        Encoder,
        "embed",
        lambda self, texts, *rest, **named: (
            seen.extend(texts) or embed(self, texts, *rest, **named)
        ),
    )
    return seen


def test_the_want_leads_and_says_why(matcher):
    [matches] = matcher.match(EXAMPLES / "posts/summer-plans.html")
    first = matches.ads[0]
    assert (matches.level, first.id, first.level) == ("intention", "tent", "intention")
    assert "tent" in first.target
    assert "looking for" in first.sentence
    assert first.target in first.why
    assert first.sentence in first.why
    assert "hotel" not in [ad.id for ad in matches.ads]


def test_what_the_author_ruled_out_is_not_advertised_even_from_the_profile(matcher):
    assert ids(matcher, EXAMPLES / "posts/done-with-the-gym.md") == ["bike"]
    assert ids(matcher, "I quit the gym for good. I hate the gym.", profile="gym, tea")[0] == "tea"
    assert "gym" not in ids(matcher, "I quit the gym for good. I hate the gym.", profile="gym")


@pytest.mark.parametrize("method", ["best", "bcca", "pca"])
def test_figure_1_gets_no_travel_ad_and_the_clinic_only_if_it_is_marked(matcher, method):
    assert ids(matcher, FIGURE_1, method=method) == ["clinic"]
    unmarked = wantads.Matcher([ad | {"sensitive_ok": "no"} for ad in ADS])
    assert ids(unmarked, FIGURE_1, method=method, profile="travel") == []


@pytest.mark.parametrize(
    "page", [NOTHING, Page(""), Page(" \n... "), Page("I need a snow plough.")]
)
def test_no_ad_below_the_floor(matcher, page):
    assert ids(matcher, page) == []


def test_the_profile_serves_only_when_the_post_offers_nothing(matcher):
    [matches] = matcher.match(NOTHING, profile="guitar; espresso")
    assert matches.level == "profile"
    assert {ad.id: ad.target for ad in matches.ads[:2]} == {
        "guitar": "guitar",
        "coffee": "espresso",
    }
    assert "guitar" not in ids(matcher, "I need a tent.", profile=["guitar"])
    assert ids(matcher, "", profile="guitar") == []
    assert "coffee" not in ids(matcher, NOTHING, profile="I love tea and I hate coffee.")


def test_keywords_count_for_an_ad_and_negative_keywords_veto_it():
    plain = {"id": "shop", "title": "Visit Harlow & Sons", "description": "Open since 1921."}
    page = "I am looking for a cheap used kayak."
    assert ids(wantads.Matcher([plain]), page) == []
    assert ids(wantads.Matcher([plain | {"keywords": "oars; Kayaks"}]), page) == ["shop"]
    for negative, shown in (("Used Kayaks", []), ("heap, kayak used, A++", ["shop"])):
        ad = plain | {"keywords": "kayak", "negative_keywords": negative}
        assert ids(wantads.Matcher([ad]), page) == shown


def test_near_duplicates_do_not_fill_the_list():
    twins = [
        {"id": f"t{n}", "title": f"Fellside two-person camping tent, model {n}"} for n in range(120)
    ]
    other = {
        "id": "other",
        "title": "Big family tents on sale",
        "description": "Three rooms and a porch.",
    }
    found = ids(wantads.Matcher([*twins, other]), "I need a two-person tent for camping.")
    assert "other" in found
    assert len(found) == 2


def test_an_unknown_language_is_matched_on_its_words_once_allowed():
    matcher = wantads.Matcher(
        [{"id": "bike", "title": "Baiskeli mpya"}, {"id": "tea", "title": "Chai ya kijani"}]
    )
    page = "Ninatafuta baiskeli mpya kwa ajili ya kwenda kazini kila siku na mke wangu."
    assert ids(matcher, page) == []
    assert ids(matcher, page, allow_languages=["sw"]) == ["bike"]


def test_a_page_matches_the_same_alone_and_in_a_batch(matcher):
    pages = sorted((EXAMPLES / "posts").iterdir())
    assert matcher.match(EXAMPLES / "posts") == [matcher.match(page)[0] for page in pages]


def test_changing_ten_ads_costs_ten_embeddings(tmp_path, embedded):
    ads = [{"id": n, "title": f"Offer number {n}"} for n in range(60)]
    wantads.Matcher(ads, cache=tmp_path)
    assert len(embedded) == 60
    changed = [ad | {"title": f"New {ad['title']}"} for ad in ads[:10]]
    wantads.Matcher(ads[10:][::-1] + changed, cache=tmp_path)
    assert sorted(embedded[60:]) == sorted(ad["title"] for ad in changed)


def test_an_inventory_is_reloaded_by_content_and_rebuilt_if_damaged(tmp_path, monkeypatch):
    cache = tmp_path / "cache"
    wantads.Matcher(EXAMPLES / "ads.csv", cache=cache)
    copy = shutil.copy(EXAMPLES / "ads.csv", tmp_path / "copy.csv")
    with monkeypatch.context() as patched:
        patched.setattr(
            Segment, "of", classmethod(lambda cls, ads, embed, of=Segment.of: of([], embed))
        )
        assert len(wantads.Matcher(copy, cache=cache)) == len(ADS)
    next(cache.rglob("vectors.codes.npy")).write_bytes(b"junk")
    assert ids(wantads.Matcher(copy, cache=cache), "I need a tent.")[0] == "tent"


@pytest.mark.parametrize("method", ["best", "pca"])
def test_an_updated_inventory_matches_as_a_fresh_one_does(method):
    kayak, bike = {"id": "kayak", "title": "Sea kayaks"}, {"id": "bike", "title": "Road bikes"}
    live = wantads.Matcher(ADS)
    live.update([kayak, bike, {"id": "tea", "title": "Tea", "status": "paused"}], remove=["tent"])
    fresh = wantads.Matcher(
        [ad for ad in ADS if ad["id"] not in ("tent", "tea", "bike")] + [kayak, bike]
    )
    pages = [Page(f"I need a {thing}.") for thing in ("kayak", "bike", "tent", "tea sampler")]
    options = {"method": method, "expand": ["wordnet"] * (method == "pca")}
    assert live.match(pages, **options) == fresh.match(pages, **options)
    assert list(live.page_matcher.inventory.compacted().ads) == list(
        fresh.page_matcher.inventory.base.ads
    )
    assert ids(live, pages[0]) == ["kayak"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "Ask for 1 to"),
        ({"method": "fast"}, "no method 'fast'"),
        ({"expand": ["wordnet"]}, 'Pass method="bcca"'),
        ({"method": "pca", "expand": ["encyclopedia"]}, "the argument encyclopedia"),
        ({"method": "pca", "expand": ["magic"]}, "no expansion 'magic'"),
    ],
)
def test_bad_options(matcher, options, message):
    with pytest.raises(InputError, match=message):
        matcher.match(NOTHING, **options)
