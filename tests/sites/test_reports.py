from tests.conftest import run
from tests.servers import stock
from tests.sites.helpers import CPC, first_ad, totals
from wantads.core.settings import change_settings
from wantads.core.times import DAY


def test_reports_mix_groupings_and_show_authors_their_share(any_site):
    site = stock(any_site, [CPC, CPC | {"id": "d", "price": "3"}], bike="d")
    change_settings(site.storage.settings_file, author_share=0.5)
    for page in ("camp", "gym"):
        site.follow(site.decide({"id": page}, viewer="dee").ads[0].click_url)
    by_author = [(row.group["author"], row.more) for row in site.report("author")]
    assert by_author == [
        ("ann", {"share": 0.25, "earned": "0.50"}),
        ("bob", {"share": 0.75, "earned": "1.50"}),
    ]
    assert totals(site, by="advertiser") == (2, 2, 0, "4.00")
    assert site.report("post, ad")[1].group == {"post": "gym", "ad": "bike"}
    printed = run("report", "--by", "advertiser", "--csv", "--site", site.folder).stdout
    assert printed.splitlines()[1] == "'=Acme,2,2,2,0,1.0,4.00,0,0,2,0"


def test_shares_that_add_up_to_too_much_are_at_risk(any_site):
    flat = {"pricing": "flat", "price": "10", "share": "60%"}
    site = stock(any_site, [flat | {"id": "c"}, flat | {"id": "d"}], bike="d")
    site.follow(first_ad(site, "v").view_url)
    risks = [row.more["at_risk"] for row in site.report()]
    assert risks == ["The shares that were sold add up to 120%."] * 2


def test_sponsors_of_different_authors_each_get_all_their_pages(site, clock):
    flat = {"pricing": "flat", "price": "10", "share": "100%"}
    stock(
        site, [flat | {"id": "c", "authors": "ann"}, flat | {"id": "d", "authors": "bob"}], bike="d"
    )
    for _ in range(2):
        clock.time += DAY
        for visitor in range(230):
            for post in ("camp", "gym"):
                [ad] = site.decide({"id": post}, visitor={"id": f"v{visitor}"}).ads
                site.follow(ad.view_url)
    assert [(row.views, row.more["at_risk"]) for row in site.report()] == [(460, None)] * 2
    site.change("campaigns", "d", {"tags": "outdoors"})  # Ann's post has this tag
    assert "add up to 200%" in site.report()[0].more["at_risk"]
