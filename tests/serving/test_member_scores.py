import pytest

from tests.servers import stock
from tests.serving.test_ad_server import with_fans
from tests.sites.helpers import CPC


def own_ads(site, member):
    return {ad.id: ad for ad in site.decide(viewer=member, count=5).ads}


def recommended(site, member):
    return [ad.id for ad in site.recommend(member)[0].ads]


@pytest.mark.parametrize("served", [False, True])
def test_a_clicked_ad_drops_out_at_once(any_site, served):
    site = with_fans(stock(any_site, [CPC]))
    piano = own_ads(site, "fan")["piano"]
    assert "piano" in recommended(site, "fan")
    if served:
        site.follow(piano.click_url)
    else:
        site.import_("clicks", [{"user": "fan", "ad": "piano"}])
    assert list(own_ads(site, "fan")) == ["gym"]
    assert "piano" not in recommended(site, "fan")
    site.train()
    site.import_("clicks", [{"user": "other", "ad": "loan"}])
    assert "piano" not in [*own_ads(site, "fan"), *recommended(site, "fan")]


def test_a_clicked_wish_leaves_the_members_ads_but_still_suits_their_pages(site):
    stock(site, [CPC]).import_("members", [{"id": "cy", "interests": "piano"}])
    with_fans(site).follow(own_ads(site, "cy")["piano"].click_url)
    for _ in range(2):
        assert "piano" not in own_ads(site, "cy")
        assert "piano" in [ad.id for ad in site.decide({"id": "plain"}, count=5).ads]
        site.train()
