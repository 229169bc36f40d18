"""The demo, and each screen of the console, in real Chromium."""

import csv
import json
import re
import zipfile
from urllib.parse import urlencode

import pytest
from PIL import Image

import wantads
from tests.conftest import lines_of, run
from tests.servers import Server, soon

PASSWORD = "a long enough password"
MARKUP = '"><b id="injected">x</b>'
SCREENS = "campaigns ads upload playground posts demand experiments setup".split()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "site"
    with Server(None, command=["wantads", "demo", "--site", folder, "--json"]) as started:
        started.site = wantads.Site(folder)
        last = soon(lambda: re.search(r'.*"password".*', started.log))[0]
        started.printed = json.loads(last)
        yield started
        assert "traceback" not in started.log


@pytest.fixture(scope="module")
def cookie(server):
    assert run("password", "--site", server.site.folder, stdin=f"{PASSWORD}\n").returncode == 0
    return post(server, "/console/login", password=PASSWORD).headers["Set-Cookie"].partition(";")[0]


@pytest.fixture
def console(server, cookie, tab):
    name, _, value = cookie.partition("=")
    tab.context.add_cookies([{"name": name, "value": value, "url": f"{server.url}/console/"}])
    tab.on(
        "request", lambda request: request.url.startswith(server.url) or pytest.fail(request.url)
    )

    def opened(screen):
        assert tab.goto(f"{server.url}/console/{screen}").status == 200
        return tab

    return opened


def post(server, path, headers=(), **fields):
    sent = {"Content-Type": "application/x-www-form-urlencoded"} | dict(headers)
    return server.call("POST", path, urlencode(fields), sent, keyed=False)


def press(tab, name):
    with tab.expect_navigation():
        tab.get_by_role("button", name=name, exact=True).first.click()
    return tab.locator("main").inner_text()


def fill(tab, within="main", **fields):
    for name, value in fields.items():
        tab.locator(f'{within} [name="{name}"]').fill(value)


def test_a_newcomer_clicks_an_ad_and_finds_the_click_by_keyboard(server, tab):
    tab.goto(server.printed["blog"])
    tab.get_by_text("Planning our first night out").click()
    tab.locator(".wantads-link", has_text=re.compile("tent|sleeping", re.I)).first.click()
    tab.get_by_text("Find your click").click()
    tab.wait_for_url("**/login")
    tab.locator("[name=password]:focus").wait_for()
    tab.keyboard.type(server.printed["password"])
    tab.keyboard.press("Enter")
    assert tab.locator("#clicks .today").inner_text() == "1"
    text = tab.locator("main").inner_text()
    assert all(word in text for word in ("synthetic", "wayfare: At its rate", "crawler"))
    tab.keyboard.press("Tab")
    assert tab.locator(":focus").inner_text() == "Skip to the content"
    [session] = tab.context.cookies()
    assert (session["httpOnly"], session["path"]) == (True, "/console")
    press(tab, "Sign out")
    assert server.get("/console/", Cookie=f"{session['name']}={session['value']}").status == 303


def test_a_campaign_and_an_ad_are_created_edited_found_and_paused(server, console, tmp_path):
    tab = console("campaigns/edit")
    fill(tab, id="boats", advertiser="Lakeside", price="lots", end="2099-05-31")
    assert "price: 'lots'" in press(tab, "Save")
    fill(tab, price="1.234")
    press(tab, "Save")
    tab = console("campaigns/edit?key=boats")
    fill(tab, share="12.5%")
    press(tab, "Save")
    stored = server.site.get("campaigns", "boats")
    assert (stored["price"], stored["share"], stored["end"]) == (
        "1.2340",
        0.125,
        "2099-06-01T00:00:00Z",
    )
    Image.new("RGB", (8, 8)).save(tmp_path / "boat.png")
    tab = console("ads/edit")
    fill(tab, id="tent", title="Rowing boats", url="shop.example/boats", campaign="boats")
    assert "is taken" in press(tab, "Save")
    fill(tab, id="boat")
    tab.set_input_files("[name=image]", tmp_path / "boat.png")
    press(tab, "Save")
    soon(
        lambda: (
            console("ads?q=rowing+boat").locator("tbody tr").count() == 1
            and tab.get_by_text("Rowing boats").count()
        )
    )
    press(tab, "Pause boat")
    soon(lambda: "Resume" in console("ads?q=rowing").inner_text("main"))
    assert console("ads/edit?key=boat").locator("img").evaluate("image => image.naturalWidth") == 8
    press(console("campaigns?q=lakeside"), "Pause boats")
    assert server.site.get("campaigns", "boats")["status"] == "paused"


def test_an_advertisers_report_holds_only_their_campaigns(console):
    tab = console("campaigns")
    tab.select_option("[name=advertiser]", "Spokes & Soles")
    with tab.expect_download() as download:
        tab.get_by_text("Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert {row["campaign"] for row in rows} == {"spokes"}


def test_an_upload_is_previewed_with_its_errors_and_then_imported(server, console, write):
    tab = console("upload")
    tab.set_input_files(
        "[name=file]", write("my ads.csv", "SKU;Headline;Link\nu1;Maps;a.example\nu2;Bad;ftp://x\n")
    )
    text = press(tab, "Preview")
    assert "line 3, column Link" in text
    assert "Maps" in text
    assert str(server.site.folder) not in text
    with pytest.raises(wantads.InputError):
        server.site.get("ads", "u1")
    assert "was imported" in press(tab, "Import, leaving out the rows with errors")
    assert server.site.get("ads", "u1")["url"] == "https://a.example"
    assert not list(server.site.folder.glob("uploads/*"))


def test_the_playground_marks_the_text_and_says_why_not(console):
    tab = console("playground")
    fill(tab, text="I hate the gym. I need a new tent.", why_not="gym", viewer="finch")
    press(tab, "Show the ads")
    assert "tent" in tab.inner_text("mark.want")
    assert "gym" in tab.inner_text("mark.avoid")
    assert "ruled out" in tab.inner_text("#why-not")
    assert tab.locator(".columns h2").all_inner_texts() == ["Default", "BCCA", "PCA"]
    assert "Dutch oven" in console("playground?post=sunday-bread").inner_text(".columns")


def test_posts_are_held_back_overruled_and_unknown_urls_listed(server, console):
    assert "A hard week" in console("posts").inner_text("main")
    tab = console("posts?q=curtains")
    press(tab, "Hold back")
    assert not server.site.decide({"id": "curtains"}).ads
    assert "sewing" not in console("demand").inner_text("main")
    press(console("posts?list=overridden"), "Leave it to the guard")
    server.call("POST", "/v1/tag", {"url": "https://blog.example/new?token=secret"}, keyed=False)
    soon(lambda: "blog.example/new?token=\t" in console("posts?list=unknown").inner_text("main"))


def test_unmet_demand_needs_several_willing_authors_and_no_ad(server, console):
    def wanted():
        return console("demand").locator("tbody strong").all_inner_texts()

    tents = [{"author": name, "text": "I need a new tent."} for name in ("x", "y", "z")]
    server.site.import_("posts", tents)
    assert wanted() == ["kayak", "sewing machine"]
    server.site.import_("members", [{"id": "tern", "personalize": False}])
    assert wanted() == ["sewing machine"]
    assert [
        line["authors"] for line in lines_of(run("demand", "--site", server.site.folder, "--json"))
    ] == [3]
    server.site.import_("ads", [{"title": "Sewing machines", "url": "https://shop.example/"}])
    soon(lambda: wanted() == [])


def test_setup_makes_keys_and_trains(server, console):
    tab = console("setup")
    assert f'src="{server.url}/tag.js"' in tab.inner_text("pre")
    fill(tab, name="backend")
    press(tab, "Create a key")
    server.key = tab.inner_text("#new-key")
    assert server.ads("paddling")
    press(tab, "Revoke backend")
    soon(lambda: server.call("GET", "/v1/blocks").status == 401)
    tab.select_option("[name=hours]", "24")
    press(tab, "Save the schedule")
    assert server.site.settings.train_every_hours == 24
    server.site.import_("clicks", [{"user": "late", "ad": "tent"}])
    assert server.site.status().model != "current"
    press(tab, "Train now")
    soon(lambda: server.site.status().model == "current", 180)
    assert "Trained on" in console("setup").inner_text("#model")


def test_an_experiment_runs_and_a_judge_marks_blind(server, console, tmp_path):
    tab = console("experiments")
    fill(tab, "#live", name="spring")
    assert "too early" in press(tab, "Start")
    assert "stopped" in press(tab, "Stop")
    fill(tab, "#blind", name="blind", pages="2")
    press(tab, "Create a study")
    fill(tab, judge="ann")
    press(tab, "Make their link")
    invitation = tab.inner_text("#invitation")
    tab.goto(invitation)
    while tab.locator("[name=welcome]").count():
        assert not re.search(
            "best|bcca|pca", tab.locator("form").inner_html().replace("best posts", "")
        )
        tab.locator("[name=welcome]").first.check()
        press(tab, "Next")
    assert server.get(invitation + "x").status == 404
    assert "Judges: 1." in console("study?name=blind").inner_text("main")
    with tab.expect_download() as download:
        tab.get_by_text("Download the judgments").click()
    assert "judged/pages.jsonl" in zipfile.ZipFile(download.value.path()).namelist()


def test_markup_shows_as_text_and_every_screen_fits_a_phone(server, console):
    site, text = server.site, f"I need a tent. {MARKUP.replace('<', '&lt;')}"
    site.import_("campaigns", [{"id": MARKUP, "advertiser": MARKUP, "price": 1}])
    site.import_(
        "ads", [{"id": MARKUP, "title": MARKUP, "description": MARKUP, "url": "a.example"}]
    )
    site.import_("posts", [{"id": MARKUP, "author": MARKUP, "title": MARKUP, "text": text}])
    site.create_key(MARKUP)
    wantads.Experiment(site, MARKUP).start("best,random")
    wantads.Judging(site, MARKUP).create("random", [MARKUP])
    named = urlencode(dict.fromkeys(("q", "key", "post", "why_not", "name", "campaign"), MARKUP))
    screens = [
        "",
        *SCREENS,
        *(f"{s}?{named}" for s in (*SCREENS, "ads/edit", "campaigns/edit", "study")),
    ]
    console("").set_viewport_size({"width": 360, "height": 700})
    shown = 0
    for screen in screens:
        tab = console(screen)
        assert tab.locator("#injected").count() == 0, screen
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, screen
        shown += MARKUP in tab.inner_text("main")
    assert shown >= 10


def test_nothing_opens_without_a_login_or_from_another_site(server, cookie):
    for screen in ("", *SCREENS, "report.csv", "ads/edit", "study.zip"):
        assert server.get(f"/console/{screen}").headers["Location"] == "/console/login"
    token = re.search(
        r'name="csrf" value="(.*?)"', server.get("/console/", Cookie=cookie).body.decode()
    )[1]
    attempts = [
        ({}, token, 303),
        ({"Cookie": cookie}, "guess", 403),
        ({"Cookie": cookie, "Sec-Fetch-Site": "same-site"}, token, 403),
        ({"Cookie": cookie, "Origin": "https://elsewhere.example"}, token, 403),
    ]
    for headers, csrf, status in attempts:
        assert (
            post(
                server, "/console/ads/status", headers, csrf=csrf, key="tent", status="paused"
            ).status
            == status
        )
    assert server.site.get("ads", "tent")["status"] == "active"
    assert server.get("/v1/blocks", Cookie=cookie).status == 401
    statuses = [post(server, "/console/login", password="wrong").status for _ in range(11)]
    assert (statuses[0], 429 in statuses) == (403, True)


def test_a_real_site_has_no_password_and_no_demo(site):
    site.init()
    with Server(site, workers=1) as server:
        assert b"wantads password" in server.get("/console/login").body
        assert [post(server, "/console/login", password=each).status for each in ("", "None")] == [
            403
        ] * 2
        assert server.get("/demo/").status == 404
        assert server.ads("any") == []
    assert "is a real site" in run("demo", "--no-serve", "--site", site.folder).stderr


def test_the_demo_prints_matches_without_serving_and_builds_only_once(tmp_path):
    first, second = (run("demo", "--no-serve", "--json", cwd=tmp_path) for _ in range(2))
    camping, gym, grief = ([ad["id"] for ad in line["ads"]] for line in lines_of(second))
    assert ("tent" in camping, gym[0], grief, first.returncode) == (True, "folding-bike", [], 0)
    assert len(wantads.Site(tmp_path / "wantads-demo").report("day")) == 14
