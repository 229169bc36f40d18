from tests.servers import stock
from tests.sites.helpers import CPC, ClockedServer, first_ad, totals
from wantads.core.times import DAY, now
from wantads.serving.background_jobs import prune


def test_pruning_keeps_the_totals_and_revives_no_link(any_site, tmp_path):
    site = stock(any_site, [CPC])
    clock = ClockedServer(site, now() - 100 * DAY)
    old = clock.ads("v")[0]
    clock.click(old)
    site.follow(first_ad(site, "w").click_url)
    assert prune(site.storage, now()) == 2
    assert site.follow(old.click_url) == "expired"
    assert totals(site) == (2, 2, 1, "2.00")
    assert site.export("events", tmp_path / "events.csv") == 3
