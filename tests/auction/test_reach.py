"""Readers get ads that they can read. An ad's stated language decides, whatever its words."""

import pytest

import wantads
from tests.servers import POSTS, ad_row

CAMP = {"id": "camp"}
CPC = {"pricing": "cpc", "price": "1"}
ZELT = "Wir fahren im Juni zum Zelten an die Ostsee. Ich brauche ein neues Zelt für die Familie."


@pytest.fixture
def site(site):
    site.import_("campaigns", [{"id": "home", **CPC}, {"id": "abroad", **CPC}])
    ads = [
        ad_row("bag", campaign="home", language="EN-gb"),
        ad_row("tent", campaign="abroad", language="German"),
        ad_row("loan", language="de"),
    ]
    site.import_("ads", ads)
    site.import_("posts", POSTS[:1])
    site.train()  # this stores the shortlist
    return site


def shown(site):
    decided = {ad.id for ad in site.decide(CAMP, count=5).ads}
    matched = {ad.id for ad in site.match(posts=["camp"])[0].ads}
    assert matched == decided - {"loan"}  # which is only a filler
    return decided


def test_an_ad_runs_in_its_own_language_unless_its_campaign_says_otherwise(site):
    site.pick("ann", ["tent"])
    assert shown(site) == {"bag"}
    refusal = site.decide(CAMP, why_not="tent").refusal
    assert refusal.kind == "other_language"
    assert refusal.facts == {"language": "de", "page_language": "en"}
    site.pick("ann", [])
    for languages, expected in [
        ("fr", {"bag"}),
        ("fr, en", {"bag", "tent"}),
        ("Any", {"bag", "tent"}),
    ]:
        site.change("campaigns", "abroad", {"languages": languages})
        assert shown(site) == expected


@pytest.mark.parametrize(
    "stop",
    [
        lambda site: site.remove("ads", "bag"),
        lambda site: site.change("campaigns", "home", {"status": "paused"}),
    ],
)
def test_a_page_gets_any_language_when_no_ad_in_its_own_can_run(site, stop):
    assert shown(site) == {"bag"}
    stop(site)
    assert shown(site) == {"tent", "loan"}


@pytest.mark.parametrize(
    ("table", "key", "change"),
    [("ads", "bag", {"url": None}), ("campaigns", "home", {"budget": "0"})],
)
def test_an_ad_without_a_url_or_a_budget_does_not_keep_other_languages_off(
    site, table, key, change
):
    site.change(table, key, change)
    assert site.decide(CAMP).ads[0].id == "tent"


def test_other_languages_neither_crowd_out_a_readable_ad_nor_repeat_it(site):
    copies = [ad_row("bag", id=f"a{n}", campaign="home", language="de") for n in range(150)]
    site.import_("ads", copies)
    assert shown(site) == {"bag"}
    site.import_("ads", [ad | {"id": f"more {ad['id']}"} for ad in copies])
    assert shown(site) == {"bag"}


def test_a_share_in_another_language_takes_nothing_from_one_in_the_pages(site):
    for campaign in ("home", "abroad"):
        site.change("campaigns", campaign, {"pricing": "flat", "share": "100%"})
    assert all(site.decide(CAMP).ads for _ in range(20))


def test_languages_are_stored_as_codes_and_a_wrong_one_is_refused(site):
    assert [site.get("ads", ad)["language"] for ad in ("bag", "tent")] == ["en", "de"]
    for cell, cause in [("elvish", "not a language code"), ("en, de", "several")]:
        with pytest.raises(wantads.InputError, match=cause):
            site.change("ads", "bag", {"language": cell})


@pytest.mark.parametrize("method", ["best", "bcca", "pca"])
def test_a_german_page_is_read_and_gets_the_german_ad(site, method):
    site.change("ads", "tent", {"title": "Zelt für die Familie", "description": "Bleibt trocken."})
    site.import_("posts", [{"id": "zelt", "text": ZELT}])
    [matches] = site.match(posts=["zelt"], method=method)
    assert (matches.read, matches.sensitive, matches.ads[0].id) == (True, False, "tent")
    assert site.decide({"id": "zelt"}, why_not="bag").refusal.kind == "other_language"
    assert site.status().posts_in_other_languages == {}
