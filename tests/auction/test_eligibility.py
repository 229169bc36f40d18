"""`match`, `decide` and "why not" apply the same rules, and name the one that fired."""

import pytest

from tests.servers import POSTS, ad_row, stock
from wantads.sites import post_reading

CPC = {"id": "c", "advertiser": "Acme", "pricing": "cpc", "price": "0.50"}
CAMP = {"id": "camp"}


def matched(site, post="camp"):
    return {ad.id for ad in site.match(posts=[post])[0].ads}


def decided(site, post="camp"):
    return {ad.id for ad in site.decide({"id": post}, count=5).ads}


def refusal(site, ad, **request):
    found = site.decide(CAMP, why_not=ad, **request).refusal
    return found.kind, dict(found.facts)


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda site: site.override("camp", True), "sensitive_page"),
        (lambda site: site.block(ad="tent"), "blocked"),
        (lambda site: site.block(author="ann", advertiser="acme"), "blocked"),
        (lambda site: site.block(post="camp"), "blocked"),
        (
            lambda site: site.change("ads", "tent", {"negative_keywords": "june"}),
            "negative_keyword",
        ),
        (lambda site: site.change("ads", "tent", {"status": "paused"}), "ad_stopped"),
        (lambda site: site.change("campaigns", "c", {"status": "paused"}), "campaign_paused"),
        (lambda site: site.change("campaigns", "c", {"authors": "bob"}), "not_targeted"),
    ],
)
def test_a_rule_binds_match_and_decide_alike(site, change, kind):
    stock(site, [CPC])
    assert "tent" in matched(site) & decided(site)
    change(site)
    assert "tent" not in matched(site) | decided(site)
    assert refusal(site, "tent")[0] == kind


def test_match_follows_an_override_either_way(site):
    stock(
        site,
        [CPC],
        posts=[
            *POSTS,
            {"id": "sw", "text": "Ninatafuta tent mpya kwa ajili ya safari yetu na watoto wangu."},
        ],
    )
    site.override("camp", True)
    site.override("sad", False)
    site.override("sw", False)
    camp, sad, swahili = site.match(posts=["camp", "sad", "sw"])
    assert (camp.sensitive, sad.sensitive, swahili.sensitive) == (True, False, False)
    assert "sensitive" in camp.note
    assert matched(site, "sw") == decided(site, "sw") == {"tent"}


def test_match_needs_no_url_budget_or_known_campaign(site):
    stock(site, [CPC | {"budget": "0"}], bag="nobody's")
    site.change("ads", "stove", {"url": None})
    assert {"tent", "bag"} <= matched(site)
    assert refusal(site, "tent") == ("budget_spent", {"campaign": "c"})
    assert refusal(site, "bag")[0] == "unknown_campaign"


@pytest.mark.parametrize("stored", [False, True])
def test_a_second_tent_is_called_a_duplicate_and_not_irrelevant(site, stored):
    stock(site, [CPC]).import_("ads", [ad_row("tent", id="twin", campaign="c")])
    if stored:
        site.train()
    [shown] = {"tent", "twin"} & decided(site)
    [other] = {"tent", "twin"} - {shown}
    assert refusal(site, other, count=5) == ("near_duplicate", {"ad": shown})
    site.pick("ann", ["piano"])
    assert refusal(site, other) == ("better_duplicate", {"ad": shown})
    assert refusal(site, shown)[0] == "outranked"
    assert refusal(site, "loan")[0] == "not_relevant"


def test_a_stopped_a_mistyped_and_an_unknown_ad_get_different_answers(site):
    stock(site, [CPC]).change("ads", "tent", {"status": "paused"})
    site.remove("ads", "bag")
    answers = [site.decide(CAMP, why_not=ad).why_not for ad in ("tent", "bag", "Stove", "x")]
    assert answers == [
        "It is paused.",
        "It is retired.",
        "The site has no ad with this id, but it has 'stove'.",
        "The site has no ad with this id.",
    ]


def test_an_explanation_leads_with_the_want(site):
    [ad] = stock(site, [CPC]).decide(CAMP, explain=True).ads
    assert ad.explanation.reason.startswith('The author wants "')


@pytest.mark.parametrize("seconds", [0, 60])
def test_a_new_post_is_read_once(site, monkeypatch, seconds):
    read, read_pages = [], post_reading.read_pages

    def counting(pages, encoder):
        read.extend(page.id for page in pages)
        return read_pages(pages, encoder)

    monkeypatch.setattr(post_reading, "read_pages", counting)
    site.import_("ads", [ad_row("tent")])
    site.import_("posts", POSTS[:1], read_for=seconds)
    assert decided(site) == matched(site) == {"tent"}
    site.train()
    assert read == ["camp"]
