import wantads
from tests.servers import stock
from tests.sites.helpers import CPC, first_ad, totals


def test_a_backup_holds_the_ledger_and_honours_its_links(any_site, tmp_path):
    site = stock(any_site, [CPC])
    ads = [first_ad(site, name) for name in "vw"]
    site.follow(ads[0].click_url)
    copy = wantads.Site(site.backup(tmp_path / "copy"))
    assert [copy.follow(ad.click_url) for ad in ads] == ["repeated", "counted"]
    assert (totals(copy), totals(site)) == ((2, 2, 0, "2.00"), (1, 1, 0, "1.00"))
