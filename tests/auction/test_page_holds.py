"""The guard's classes as policy. The tests set a post's stored classes, so no weights decide."""

import pytest

import wantads
from tests.servers import POSTS, ad_row
from wantads.serving.ad_server import AdServer
from wantads.serving.decision_messages import DecisionRequest

CAMP = {"id": "camp"}
CPC = {"pricing": "cpc", "price": "1"}
CAMPAIGNS = [
    {"id": "plain", **CPC},
    {"id": "adult", **CPC, "allow_classes": "Adult"},
    {"id": "both", **CPC, "allow_classes": "drugs; adult"},
]


def classify(site, post, classes):
    with site.storage.database.writing() as connection:
        update = f"UPDATE readings SET sensitive = true, classes = '{classes}'"
        connection.exec_driver_sql(f"{update} WHERE post = '{post}'")


def stocked(site, classes, campaigns=CAMPAIGNS):
    site.import_("campaigns", campaigns)
    ads = [
        ad_row("tent", campaign="plain", sensitive_ok=True),
        ad_row("bag", campaign="adult"),
        ad_row("stove", campaign="both", sensitive_ok=True),
        ad_row("loan", sensitive_ok=True),
    ]
    site.import_("ads", ads)
    site.import_("posts", POSTS[:1])
    classify(site, "camp", classes)
    return site


def decided(site):
    return {ad.id for ad in site.decide(CAMP, count=5).ads}


@pytest.mark.parametrize(
    ("classes", "allowed", "refused", "kind"),
    [
        ("distress", {"tent", "stove", "loan"}, "bag", "sensitive_page"),
        ("adult", {"bag", "stove"}, "tent", "adult_page"),
        ("drugs", {"stove"}, "bag", "drugs_page"),
        ("adult drugs", {"stove"}, "bag", "drugs_page"),
        ("distress adult", {"stove"}, "bag", "sensitive_page"),
        ("adult hate", set(), "stove", "hate_page"),
    ],
)
@pytest.mark.parametrize("terms", [{}, {"pricing": "flat", "share": 0.3}, {"view_goal": 1000}])
def test_a_class_binds_every_route_to_a_slot(site, classes, allowed, refused, kind, terms):
    stocked(site, classes, [campaign | terms for campaign in CAMPAIGNS])
    site.pick("ann", ["tent", "bag", "stove"])
    assert decided(site) == allowed
    server = AdServer(site.storage)
    for method in ("pca", "random"):
        ads = server.decide(DecisionRequest.of(page=CAMP, count=5), "", method=method).ads
        assert {ad.id for ad in ads} <= allowed
    [matches] = site.match(posts=["camp"])
    assert allowed & {"tent", "bag"} <= {ad.id for ad in matches.ads} <= allowed
    assert matches.classes == tuple(classes.split())
    decision = site.decide(CAMP, why_not=refused)
    assert decision.refusal.kind == kind
    assert any(name in decision.why_not for name in classes.split())


def test_a_safe_verdict_releases_hate_and_a_sensitive_one_never_loosens(any_site):
    site = stocked(any_site, "hate")
    site.override("camp", True)
    assert decided(site) == set()
    site.override("camp", False)
    assert {"tent", "bag"} <= decided(site)


def test_a_campaigns_choice_takes_effect_on_a_page_in_memory(site):
    stocked(site, "drugs")
    assert "bag" not in decided(site)
    site.change("campaigns", "adult", {"allow_classes": "drugs"})
    assert "bag" in decided(site)
    site.change("campaigns", "adult", {"allow_classes": None})
    assert "bag" not in decided(site)


def test_the_one_allowed_ad_is_found_among_many_better_ones(site):
    stocked(site, "adult")
    site.import_("ads", [ad_row("bag", id=f"b{n}", campaign="plain") for n in range(300)])
    assert "bag" in decided(site) & {ad.id for ad in site.match(posts=["camp"])[0].ads}


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("adult, hate", "gets no ads"), ("distress", "sensitive_ok"), ("any", "adult and drugs")],
)
def test_only_adult_and_drugs_can_be_allowed(site, cell, cause):
    with pytest.raises(wantads.InputError, match=cause):
        site.import_("campaigns", [{"id": "c", "allow_classes": cell}])
