"""Counting, billing, reports and erasure, on SQLite and on PostgreSQL."""

import csv
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import wantads
from tests.conftest import run
from tests.servers import POSTS, stock
from wantads.core.settings import change_settings
from wantads.core.times import DAY, HOUR, day_named, now
from wantads.serving.ad_server import AdServer
from wantads.serving.background_jobs import prune
from wantads.serving.decision_messages import DecisionRequest

CPC = {"id": "c", "advertiser": "=Acme", "pricing": "cpc", "price": "1"}
CAMP = {"id": "camp"}


def first(site, visitor, **request):
    return site.decide(CAMP, visitor=visitor and {"id": visitor}, **request).ads[0]


def totals(site, **filters):
    [row] = site.report(**filters)
    return row.views, row.clicks, row.invalid, row.spend


class Clocked:
    """A ad_server whose time the test sets."""

    def __init__(self, site, time):
        self.time = time
        self.ad_server = AdServer(site.storage, clock=lambda: self.time)

    def ads(self, visitor):
        self.ad_server.refresh()
        return self.ad_server.decide(DecisionRequest(page=CAMP, visitor={"id": visitor}), "").ads

    def click(self, ad):
        hit = self.ad_server.hit(ad.click_url.rpartition("/")[2], "click", None, "")
        return self.ad_server.event_writer.record([hit])[0]


def test_the_migrations_build_both_schemas(any_site):
    stock(any_site)
    for database in (any_site.storage.database, any_site.storage.ledger):
        own = database.part.metadata

        def ours(name, kind, _, own=own):
            return kind != "table" or name in own.tables

        with database.reading() as connection:
            context = MigrationContext.configure(connection, opts={"include_name": ours})
            assert compare_metadata(context, own) == []


def test_replays_from_many_writers_count_once_and_stop_at_the_budget(any_site):
    site = stock(any_site, [CPC | {"budget": "5"}])
    ads = [first(site, f"v{n}") for n in range(20)]
    others = [wantads.Site(site.folder) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(lambda own: [own.follow(ad.click_url) for ad in ads], others))
    assert sum(each.count("counted") for each in outcomes) == 20
    assert site.follow(ads[0].view_url) == "repeated"
    assert totals(site) == (20, 20, 0, "5.00")
    assert site.report()[0].decisions == 20


def test_cpm_bills_the_view_at_the_price_of_the_decision(any_site):
    site = stock(any_site, [CPC | {"pricing": "cpm", "price": "2.50"}])
    ad = first(site, "v")
    site.change("campaigns", "c", {"price": "99"})
    assert [site.follow(url) for url in (ad.view_url, ad.click_url)] == ["counted"] * 2
    assert site.follow(first(site, "v", explain=True).click_url) == "preview"
    assert totals(site) == (1, 1, 0, "0.0025")


def test_no_one_person_can_drain_a_budget(any_site):
    site = stock(any_site, [CPC | {"budget": "5"}])
    anonymous = [first(site, None) for _ in range(3)]
    outcomes = [site.follow(ad.click_url, ip="192.0.2.1") for ad in anonymous]
    assert outcomes == ["counted", "counted", "flood"]
    assert site.follow(anonymous[2].click_url, ip="192.0.2.2") == "repeated"
    site.change("campaigns", "c", {"budget": None})
    outcomes = [site.follow(first(site, "v").click_url, ip=f"192.0.2.{n}") for n in range(5)]
    assert outcomes == ["counted"] * 3 + ["flood"] * 2
    assert site.invalid_events() == {"flood": 3}


def test_a_daily_budget_turns_at_the_sites_midnight(any_site):
    site = stock(any_site, [CPC | {"daily_budget": "2"}])
    change_settings(site.storage.settings_file, time_zone="Europe/Berlin")
    clock = Clocked(site, day_named("2026-10-25", "Europe/Berlin").start + 24 * HOUR + 1)
    ads = [clock.ads(f"v{n}")[0] for n in range(4)]
    assert [clock.click(ad) for ad in ads[:3]] == ["counted"] * 3
    assert not clock.ads("late")
    clock.time += HOUR
    assert clock.ads("early")
    clock.click(ads[3])
    days = [(row.group["day"], row.clicks, row.spend) for row in site.report("day")]
    assert days == [("2026-10-25", 3, "2.00"), ("2026-10-26", 1, "1.00")]
    assert totals(site, from_="2026-10-26", to="2026-10-26") == (1, 1, 0, "1.00")


def test_pruning_keeps_the_totals_and_revives_no_link(any_site, tmp_path):
    site = stock(any_site, [CPC])
    clock = Clocked(site, now() - 100 * DAY)
    old = clock.ads("v")[0]
    clock.click(old)
    site.follow(first(site, "w").click_url)
    assert prune(site.storage, now()) == 2
    assert site.follow(old.click_url) == "expired"
    assert totals(site) == (2, 2, 1, "2.00")
    assert site.export("events", tmp_path / "events.csv") == 3


def test_a_voided_click_is_refunded_and_stays_used(any_site, tmp_path):
    site = stock(any_site, [CPC | {"budget": "2"}])
    ads = [first(site, name) for name in "vw"]
    for ad in ads:
        site.follow(ad.click_url)
    site.export("events", tmp_path / "events.csv")
    with (tmp_path / "events.csv").open(encoding="utf-8-sig") as file:
        click = next(row for row in csv.DictReader(file) if row["kind"] == "click")
    assert site.void("a test", event=click["event"]) == {"voided": 1, "refunded": "1.00"}
    assert site.void("a test", visitor=click["visitor"]) == {"voided": 1, "refunded": "0.00"}
    assert site.follow(ads[0].click_url) == "repeated"
    assert totals(site) == (1, 1, 2, "1.00")
    assert site.decide(CAMP).ads
    with pytest.raises(wantads.InputError, match="Give a reason, and an event"):
        site.void("everything")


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
    assert printed.splitlines()[1] == "'=Acme,2,2,2,0,1.0,4.00"


def test_erasure_leaves_the_totals_and_nothing_of_the_member(any_site, tmp_path):
    site, name = any_site, "zelda-the-erased"
    posts = [*POSTS, {"id": "hers", "author": name, "text": "I need a tent for Zanzibar."}]
    tables = {
        "members": [{"id": name, "interests": "piano", "city": "Oslo"}],
        "clicks": [{"user": name, "ad": "piano"}, {"user": "bob", "ad": "bike"}],
        "visits": [{"user": "bob", "visited": name}],
        "posts": posts,
    }
    stock(site, [CPC])
    for table, rows in tables.items():
        site.import_(table, rows)
    site.pick(name, ["tent"])
    site.train()
    used, unused = (first(site, None, viewer=name) for _ in range(2))
    site.follow(used.click_url)
    site.follow(site.decide({"id": "hers"}, viewer="bob").ads[0].click_url)
    data = site.export_member(name)
    assert (data["members"][0]["city"], len(data["events"]), data["picks"]) == ("Oslo", 2, ["tent"])

    assert site.erase(name).deleted == {
        "members": 1,
        "posts": 1,
        "clicks": 1,
        "visits": 1,
        "picks": 1,
    }
    assert totals(site) == (2, 2, 0, "2.00")
    assert sum(row.clicks for row in site.report("author")) == 2
    assert [site.follow(ad.click_url) for ad in (used, unused)] == ["repeated", "counted"]
    for table, rows in tables.items():
        assert site.import_(table, rows).skipped == 1
    first(site, None, viewer=name)
    assert not any(site.export_member(name)[key] for key in data.keys() - {"member", "profile"})
    assert name not in {found.user for found in site.recommend()}
    assert site.recommend(name)[0].ads == site.recommend("a stranger")[0].ads
    for folder in (site.folder, site.backup(tmp_path / "copy")):
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            assert not any(word in file.read_bytes() for word in (name.encode(), b"Zanzibar")), file


def test_a_backup_holds_the_ledger_and_honours_its_links(any_site, tmp_path):
    site = stock(any_site, [CPC])
    ads = [first(site, name) for name in "vw"]
    site.follow(ads[0].click_url)
    copy = wantads.Site(site.backup(tmp_path / "copy"))
    assert [copy.follow(ad.click_url) for ad in ads] == ["repeated", "counted"]
    assert (totals(copy), totals(site)) == ((2, 2, 0, "2.00"), (1, 1, 0, "1.00"))
