import pytest

import wantads
from tests.conftest import lines_of, run
from tests.servers import POSTS, ad_row, stock
from tests.sites.helpers import CPC, query_rows
from wantads.matching.default import shortlist
from wantads.matching.default.relevance_model import RelevanceModel

GYM = {"id": "gym"}
SPORT = CPC | {"id": "sport"}


def is_ruled_out(site, ad="gym"):
    refusal = site.decide(GYM, why_not=ad, count=5).refusal
    return refusal is not None and refusal.kind in ("ruled_out", "avoided")


def gym_veto(site):
    [veto] = [veto for veto in site.vetoes() if "gym" in (*veto.ads, *veto.lifted_ads)]
    return veto


@pytest.mark.parametrize(
    "lift", [{"post": "gym"}, {"campaign": "sport"}, {"post": "gym", "campaign": "sport"}]
)
def test_a_veto_is_listed_lifted_and_restored(any_site, lift):
    site = stock(any_site, [CPC, SPORT], gym="sport")
    site.train()
    site.pick("bob", ["gym"])
    veto = gym_veto(site)
    assert (veto.post, veto.lifted_ads) == ("gym", [])
    assert "gym" in veto.target
    assert veto.sentence in POSTS[1]["text"]
    site.lift(post="camp")
    site.lift(campaign="c")
    assert is_ruled_out(site)
    site.lift(**lift)
    assert "gym" in [ad.id for ad in site.decide(GYM, count=5).ads]
    assert "gym" in gym_veto(site).lifted_ads
    site.lift(**lift, restore=True)
    assert is_ruled_out(site)
    assert site.lifts() == [("", "c"), ("camp", "")]


@pytest.mark.parametrize("stored", [False, True])
def test_a_lifted_ad_competes_with_its_real_score(site, monkeypatch, stored):
    def tent_and_score(site):
        ads = site.decide({"id": "camp"}, count=5, explain=True).ads
        matched = {ad.id: ad.score for ad in site.match(posts=["camp"])[0].ads}
        return {ad.id: ad.explanation.page_fit for ad in ads}.get("tent"), matched.get("tent")

    unvetoed = tent_and_score(stock(site, [CPC]))
    assert all(unvetoed)
    # A veto that is a mistake: the page wants the tent.
    monkeypatch.setattr(RelevanceModel, "_vetoed", lambda _, query, ev, logits: logits[:, 0] < 99)
    site = wantads.Site(site.folder)
    if stored:
        site.train()
    assert tent_and_score(site) == (None, None)
    site.lift(post="camp")
    assert tent_and_score(site) == unvetoed


def test_a_lift_also_frees_an_ad_that_was_never_scored(site, monkeypatch):
    monkeypatch.setattr(shortlist, "extend_shortlist", lambda known, *_: known)
    stock(site, [CPC]).pick("bob", ["gym"])
    assert site.decide(GYM, why_not="gym").refusal.kind == "avoided"
    assert "gym" in gym_veto(site).ads
    site.lift(post="gym")
    assert site.decide(GYM).ads[0].id == "gym"


@pytest.mark.parametrize(
    "remove",
    [
        lambda site: site.erase("bob", train=False),
        lambda site: site.remove("posts", "gym"),
        lambda site: site.import_("posts", POSTS[:1], sync=True),
    ],
)
def test_a_lift_goes_with_its_post(site, remove):
    stock(site, [CPC]).lift(post="gym")
    site.lift(campaign="c")
    remove(site)
    assert query_rows(site, "SELECT * FROM lifts") == [("", "c")]
    with pytest.raises(wantads.InputError, match="no post 'gym'"):
        site.lift(post="gym")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "Name the post or the campaign"),
        ({"post": " ", "campaign": "c"}, "not an id"),
        ({"campaign": "x"}, "no campaign 'x'"),
        ({"post": "gym", "restore": True}, "Nothing lifts"),
    ],
)
def test_a_wrong_lift_is_refused(site, arguments, cause):
    with pytest.raises(wantads.InputError, match=cause):
        stock(site, [CPC]).lift(**arguments)


def test_the_commands_list_lift_and_restore(site):
    site.import_("ads", [ad_row("gym")])
    site.import_("posts", POSTS[1:2])
    where = "--site", site.folder
    assert "Keeps off: gym" in run("vetoes", *where).stdout
    assert lines_of(run("lift", "--post", "gym", *where, "--json")) == [
        {"post": "gym", "campaign": ""}
    ]
    assert gym_veto(site).lifted
    assert "restored" in run("lift", "--post", "gym", "--restore", *where).stdout
    assert site.lifts() == []
