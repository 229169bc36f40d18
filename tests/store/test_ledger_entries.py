from concurrent.futures import ThreadPoolExecutor

import wantads
from tests.servers import stock
from tests.sites.helpers import CPC, ClockedServer, first_ad, totals
from wantads.core.settings import change_settings
from wantads.core.times import HOUR, day_named


def test_replays_from_many_writers_count_once_and_stop_at_the_budget(any_site):
    site = stock(any_site, [CPC | {"budget": "5"}])
    ads = [first_ad(site, f"v{n}") for n in range(20)]
    others = [wantads.Site(site.folder) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(lambda own: [own.follow(ad.click_url) for ad in ads], others))
    assert sum(each.count("counted") for each in outcomes) == 20
    assert site.follow(ads[0].view_url) == "repeated"
    assert totals(site) == (20, 20, 0, "5.00")
    assert site.report()[0].decisions == 20


def test_cpm_bills_the_view_at_the_price_of_the_decision(any_site):
    site = stock(any_site, [CPC | {"pricing": "cpm", "price": "2.50"}])
    ad = first_ad(site, "v")
    site.change("campaigns", "c", {"price": "99"})
    assert [site.follow(url) for url in (ad.view_url, ad.click_url)] == ["counted"] * 2
    assert site.follow(first_ad(site, "v", explain=True).click_url) == "preview"
    assert totals(site) == (1, 1, 0, "0.0025")


def test_no_one_person_can_drain_a_budget(any_site):
    site = stock(any_site, [CPC | {"budget": "5"}])
    anonymous = [first_ad(site, None) for _ in range(3)]
    outcomes = [site.follow(ad.click_url, ip="192.0.2.1") for ad in anonymous]
    assert outcomes == ["counted", "counted", "flood"]
    assert site.follow(anonymous[2].click_url, ip="192.0.2.2") == "repeated"
    site.change("campaigns", "c", {"budget": None})
    outcomes = [site.follow(first_ad(site, "v").click_url, ip=f"192.0.2.{n}") for n in range(5)]
    assert outcomes == ["counted"] * 3 + ["flood"] * 2
    assert site.invalid_events() == {"flood": 3}


def test_a_daily_budget_turns_at_the_sites_midnight(any_site):
    site = stock(any_site, [CPC | {"daily_budget": "2"}])
    change_settings(site.storage.settings_file, time_zone="Europe/Berlin")
    clock = ClockedServer(site, day_named("2026-10-25", "Europe/Berlin").start + 24 * HOUR + 1)
    ads = [clock.ads(f"v{n}")[0] for n in range(4)]
    assert [clock.click(ad) for ad in ads[:3]] == ["counted"] * 3
    assert not clock.ads("late")
    clock.time += HOUR
    assert clock.ads("early")
    clock.click(ads[3])
    days = [(row.group["day"], row.clicks, row.spend) for row in site.report("day")]
    assert days == [("2026-10-25", 3, "2.00"), ("2026-10-26", 1, "1.00")]
    assert totals(site, from_="2026-10-26", to="2026-10-26") == (1, 1, 0, "1.00")
