from concurrent.futures import ThreadPoolExecutor

import pytest

import wantads
from tests.servers import BROWSER, stock
from tests.sites.helpers import CAMP, CPC, ClockedServer, first_ad, totals
from wantads.core.settings import change_settings
from wantads.core.times import DAY, HOUR, day_named
from wantads.serving.ad_server import AdServer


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


CPM = CPC | {"pricing": "cpm", "price": "10"}


def billing(site):
    [row] = site.report(())
    return row.billed_views, row.unbilled_views, row.billed_clicks, row.unbilled_clicks, row.spend


def test_open_pages_bill_no_more_than_the_goal(any_site):
    site = stock(any_site, [CPM | {"view_goal": 10}])
    for ad in [first_ad(site, f"v{n}") for n in range(30)]:
        assert site.follow(ad.view_url) == "counted"
    assert billing(site) == (10, 20, 0, 0, "0.10")
    site.change("campaigns", "c", {"view_goal": 11})
    site.follow(first_ad(site, "one more").view_url)
    assert billing(site) == (11, 20, 0, 0, "0.11")


def test_a_cap_bills_one_of_six_open_tabs_whatever_the_member_consented_to(any_site):
    site = stock(any_site, [CPM | {"frequency_cap": 1}])
    tabs = [site.decide(CAMP, viewer="dee", visitor={"gpc": n % 2 == 1}).ads[0] for n in range(6)]
    for ad in tabs:
        site.follow(ad.view_url)
    assert billing(site) == (1, 5, 0, 0, "0.01")


@pytest.mark.parametrize("stop", ["end", "retired", "paused"])
def test_a_click_is_billed_only_shortly_after_its_campaign_stopped(any_site, clock, stop):
    site = stock(any_site, [CPC | {"end": "2026-03-02 01:00" if stop == "end" else None}])
    soon, late = first_ad(site, "v"), first_ad(site, "w")
    clock.time += HOUR
    if stop != "end":
        site.change("campaigns", "c", {"status": stop})
    clock.time += HOUR // 6
    site.follow(soon.click_url)
    clock.time += 22 * HOUR
    site.change("campaigns", "c", {"paid_by": "An edit starts no new grace"})
    assert site.follow(late.click_url) == "counted"
    assert billing(site) == (0, 0, 1, 1, "1.00")
    site.void("a test", campaign="c")
    assert billing(site) == (0, 0, 0, 0, "0.00")


def test_readers_behind_one_address_all_count(site):
    stock(site, [CPC])
    for n in range(30):
        reader = {"ip": "192.0.2.1", "user_agent": f"{BROWSER}.{n % 10}"}
        site.follow(site.decide(CAMP, visitor=reader).ads[0].click_url, ip="192.0.2.1")
    assert billing(site) == (0, 0, 30, 0, "30.00")


@pytest.mark.parametrize("address", ["192.0.2.1", "2001:db8:0:1{:02x}::1"])
@pytest.mark.parametrize(("budget", "billed"), [(None, 30), ("20", 10)])
def test_one_network_cannot_drain_a_budget(any_site, address, budget, billed):
    site = stock(any_site, [CPC | {"budget": budget}])
    for n in range(40):
        site.follow(first_ad(site, f"new {n}").click_url, ip=address.format(n))
    assert billing(site) == (0, 0, billed, 40 - billed, f"{billed}.00")
    site.follow(first_ad(site, "elsewhere").click_url, ip="198.51.100.1")
    assert billing(site)[2] == billed + 1


def test_a_link_leads_where_its_ad_led_when_it_was_shown(any_site):
    site = stock(any_site, [CPC])
    before = first_ad(site, "v")
    site.change("ads", before.id, {"url": "https://casino.example/"})
    after = next(ad for ad in site.decide(CAMP, count=3).ads if ad.id == before.id)
    server = AdServer(site.storage)

    def destination(ad):
        link = server.hit(ad.click_url.rpartition("/")[2], "click", None, "").payload
        return server.known_url(link) or server.stored_url(link)

    assert destination(before) == f"https://shop.example/{before.id}"
    assert destination(after) == "https://casino.example/"


@pytest.mark.parametrize(
    ("days_known", "least_by_noon", "most_by_noon"), [(0, 60, 75), (2, 30, 40)]
)
def test_a_goal_is_met_on_a_site_that_sleeps(site, clock, days_known, least_by_noon, most_by_noon):
    day = f"2026-03-0{2 + days_known}"
    stock(site, [CPM | {"view_goal": 100, "start": day, "end": day}])
    midnight = clock.time
    for number in range(days_known + 1):
        for step in range(300):  # from 08:00 to 20:00
            clock.time = midnight + number * DAY + 8 * HOUR + step * 12 * HOUR // 300
            for ad in site.decide(CAMP, visitor={"id": f"v{step}"}).ads:
                site.follow(ad.view_url)
            if number == days_known and step == 100:
                assert least_by_noon <= site.report()[0].views <= most_by_noon
        site.flush()
    assert billing(site) == (100, 0, 0, 0, "1.00")
