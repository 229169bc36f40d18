"""What "Why this ad?" answers, in real decisions."""

from tests.recommending import synthetic_community as community
from tests.servers import stock
from tests.sites.helpers import CAMP, CPC
from wantads.auction.viewer_reasons import ViewerReason
from wantads.core.tag_words import shipped_words
from wantads.serving.ad_server import AdServer
from wantads.serving.decision_messages import DecisionRequest

PLAIN = {"id": "plain"}
SENTENCES = shipped_words()["en"]


def kinds(ad):
    found = [reason for reason in ViewerReason if SENTENCES[reason] in ad.why]
    assert " ".join(SENTENCES[reason] for reason in found) == ad.why
    return [reason.value for reason in found]


def answers(site, page, **request):
    return {ad.id: kinds(ad) for ad in site.decide(page, count=8, **request).ads}


def test_the_page_picks_house_ads_and_a_random_draw(site):
    stock(site).pick("ann", ["piano", "tent"])
    found = answers(site, CAMP)
    assert [found[ad] for ad in ("bag", "piano", "loan")] == [["page"], ["picked"], ["filler"]]
    assert found["tent"] == ["picked", "page"]
    drawn = AdServer(site.storage).decide(DecisionRequest(page=CAMP, count=8), "", method="random")
    assert {kind for ad in drawn.ads for kind in kinds(ad)} == {"random"}


def test_a_sponsor_is_named_first_and_a_members_part_is_still_told(site):
    sponsor = {"id": "s", "pricing": "flat", "price": "5", "share": "50%"}
    own = {"id": "h", "pricing": "house", "share": "50%"}
    stock(
        site,
        [CPC, sponsor | {"start": "2020-01-01", "end": "2099-01-01"}, own],
        piano="s",
        loan="h",
    )
    site.import_("members", [{"id": "di", "interests": "piano"}])
    site.train()
    found = answers(site, CAMP, viewer="di")
    assert (found["piano"], found["loan"]) == (["booked", "interests", "opt_out"], ["reserved"])
    assert answers(site, CAMP, viewer="di", visitor={"gpc": True})["piano"] == ["booked"]


def test_an_ad_from_the_authors_profile_is_not_said_to_suit_the_page(site):
    stock(site, [CPC]).import_("members", [{"id": "cy", "interests": "piano"}])
    site.train()
    assert answers(site, PLAIN)["piano"] == ["author"]
    assert answers(site, PLAIN, viewer="cy")["piano"] == ["interests", "opt_out"]


def test_only_a_member_with_clicks_is_told_of_their_clicks(site):
    site.import_(
        "members", [{"id": "bo", "city": "Cookville"}, {"id": "ann", "interests": "violin"}]
    )
    site.import_("visits", [{"user": "di", "visited": f"camp-fan-{n}"} for n in range(3)])
    community.filled(site)
    site.import_("ads", [ad | {"url": "https://shop.example/"} for ad in community.ADS])

    def told(*viewers):
        found = [each for who in viewers for each in answers(site, None, viewer=who).values()]
        personal = [each for each in found if each != ["filler"]]
        assert {each[-1] for each in personal} == {"opt_out"}
        return {kind for each in personal for kind in each[:-1]}

    assert told("bo") <= {"details", "like_members"}
    assert told("di") - {"like_members"} == {"circle"}
    assert told("ann") - {"profile", "like_members"} == {"interests"}
    assert "clicks" in told(*community.FANS)
