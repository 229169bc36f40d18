"""A real server with two workers."""

import base64
import io
import json
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image

import wantads
from tests.conftest import run
from tests.servers import Server, ad_row, soon, stock
from wantads.core.settings import change_settings

CPC = {"id": "c", "advertiser": "Acme", "pricing": "cpc", "price": "1"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    site = stock(wantads.Site(tmp_path_factory.mktemp("served") / "site"), [CPC])
    change_settings(site.storage.settings_file, exploration=0)
    site.train()
    with Server(site) as started:
        yield started
        assert "traceback" not in started.log


def everywhere(condition):
    """Each call is a new connection, so a run of them reaches every worker."""
    soon(lambda: all(condition() for _ in range(12)))


def test_http_and_python_decide_alike(server):
    for post in ("camp", "gym", "sad"):
        expected = server.site.decide({"id": post}, viewer="bob", count=3, preview=True).ads
        assert server.ids(post, viewer="bob", count=3) == [ad.id for ad in expected]
    assert server.ids(page={"text": "I want to take piano lessons.", "title": "Plans"}) == ["piano"]


def test_only_the_tag_the_links_and_health_work_without_a_key(server):
    spec = server.call("GET", "/openapi.json").json
    calls = [(m.upper(), path) for path, found in spec["paths"].items() for m in found]
    calls += [
        ("GET", path) for path in ("/docs", "/openapi.json", "/v1/other", "/v1/view/../ads/tent")
    ]
    open_ones = {p for m, p in calls if server.call(m, p, keyed=False).status not in (401, 404)}
    assert open_ones == {"/health", "/tag.js", "/v1/tag"}
    password = {"Authorization": "Basic " + base64.b64encode(f":{server.key}".encode()).decode()}
    assert b"POST /v1/decisions" in server.call("GET", "/docs", headers=password).body
    assert server.call("DELETE", "/v1/ads/tent", headers=password).status == 401


def test_a_key_is_stored_hashed_and_can_be_revoked(server):
    key = server.site.create_key("short-lived")
    header = {"Authorization": f"Bearer {key.key}"}
    assert server.call("GET", "/v1/blocks", headers=header).status == 200
    assert all(
        key.key.encode() not in file.read_bytes() for file in server.site.folder.glob("site.db*")
    )
    assert run("key", "revoke", key.id, "--site", server.site.folder).returncode == 0
    everywhere(lambda: server.call("GET", "/v1/blocks", headers=header).status == 401)


def test_machines_are_recorded_as_invalid_and_leave_the_link_for_the_person(server):
    [ad] = server.ads("camp", visitor={"id": "reader"})
    replies = [
        server.call("HEAD", ad["click_url"], keyed=False),
        server.get(ad["click_url"], Sec_Purpose="prefetch"),
        server.get(ad["click_url"], User_Agent="Mozilla/5.0 (compatible; Googlebot/2.1)"),
        server.get(ad["click_url"] + "?url=https://elsewhere.example/"),
        server.get(ad["click_url"]),
    ]
    assert [reply.outcome for reply in replies] == [
        "head",
        "prefetch",
        "crawler",
        "counted",
        "repeated",
    ]
    assert {reply.headers["Location"] for reply in replies} == {f"https://shop.example/{ad['id']}"}
    assert not any(reply.headers["Set-Cookie"] for reply in replies)
    [ad] = server.ads("camp", visitor={"user_agent": "bingbot/2.0"})
    assert server.get(ad["view_url"]).outcome == "crawler"
    assert server.get(ad["click_url"][:-3] + "AAA").status == 404


def test_a_forwarded_address_counts_only_from_a_listed_proxy_and_is_not_stored(server):
    def outcome(number):
        return server.get(
            server.ads("camp")[0]["click_url"], X_Forwarded_For=f"203.0.113.{number}"
        ).outcome

    assert [outcome(number) for number in range(5)][-1] == "flood"
    change_settings(server.site.storage.settings_file, trusted_proxies=["127.0.0.1"])
    numbers = iter(range(10**6))
    everywhere(lambda: outcome(next(numbers) % 250) == "counted")
    stored = b"".join(file.read_bytes() for file in server.site.folder.glob("*.db*"))
    assert b"203.0.113" not in stored + server.log.encode()


def test_changes_reach_every_worker_and_fail_no_request(server):
    post = {"id": "a/b c", "url": "https://blog.example/kayak", "text": "I want to buy a kayak."}
    kayak = {"id": "kayak", "title": "Sea kayaks", "url": "https://shop.example/é", "campaign": "k"}
    assert server.call("POST", "/v1/campaigns", CPC | {"id": "k"}).json["added"] == 1
    assert server.ids(page={"url": post["url"]}) == []
    for table, row in (("posts", post), ("ads", kayak)):
        assert server.call("POST", f"/v1/{table}", [row]).status == 200
    everywhere(lambda: server.ids(page={"url": post["url"]}) == ["kayak"])
    [ad] = server.ads("a/b c", visitor={"id": "paddler"})
    assert server.call("PATCH", "/v1/ads/kayak", {"status": "paused"}).json["title"] == "Sea kayaks"
    everywhere(lambda: "kayak" not in server.ids("a/b c"))
    assert server.get(ad["click_url"]).headers["Location"] == "https://shop.example/%C3%A9"
    assert server.call("DELETE", "/v1/posts/a%2Fb%20c").status == 204
    assert server.call("GET", "/v1/posts/a%2Fb%20c").status == 404


def test_a_new_model_reaches_every_worker_and_gpc_and_erasure_switch_it_off(server):
    clicks = [{"user": f"m{n}", "ad": ad} for n in range(9) for ad in ("flour", "piano")]
    clicks += [{"user": f"n{n}", "ad": "loan"} for n in range(20)] + [
        {"user": "fan", "ad": "flour"}
    ]
    server.call("POST", "/v1/clicks", clicks)
    server.site.train()
    everywhere(lambda: "piano" in server.ids(viewer="fan", count=3))
    assert server.ads(viewer="fan", headers={"Sec-GPC": "1"}) == []
    assert server.call("GET", "/v1/member-data/fan").json["clicks"][0]["ad"] == "flour"
    assert server.call("DELETE", "/v1/members/fan").json["deleted"]["clicks"] == 1
    everywhere(lambda: server.ids(viewer="fan") == [])
    members = server.site.folder / "models"
    soon(lambda: "Training ended" in server.log, 120)
    assert not any(b"fan" in file.read_bytes() for file in members.glob("*/members.utf8.npy"))


def test_a_field_left_out_of_one_row_keeps_its_value(server):
    server.call("POST", "/v1/campaigns", [CPC | {"id": name, "budget": 7} for name in "xy"])
    server.call(
        "POST", "/v1/campaigns", [{"id": "x", "budget": 9}, {"id": "y", "status": "paused"}]
    )
    found = [server.call("GET", f"/v1/campaigns/{name}").json for name in "xy"]
    assert [(row["budget"], row["status"]) for row in found] == [
        ("9.00", "active"),
        ("7.00", "paused"),
    ]


@pytest.mark.parametrize(
    ("path", "body", "status", "named"),
    [
        ("/v1/decisions", {"count": 0}, 422, "count"),
        ("/v1/decisions", {"page": {"id": ["x"]}}, 422, "page.id"),
        ("/v1/decisions", {"viewer": "\ud800"}, 422, "viewer"),
        ("/v1/decisions", {"visitor": {"ip": "storage"}}, 422, "visitor.ip"),
        ("/v1/decisions", {"page": {"text": "x" * 200_001}}, 422, "page.text"),
        ("/v1/decisions", b"{", 422, "body"),
        ("/v1/decisions", b"[" * 100_000, 400, "body"),
        ("/v1/tag", {"url": "https://blog.example/", "text": "I want a tent."}, 422, "text"),
        ("/v1/tag", {"url": "x" * 20_000}, 413, "16,000 bytes"),
        ("/v1/campaigns", {"id": "z", "budjet": 5}, 422, "budjet"),
        ("/v1/campaigns", {"id": "z", "price": "lots"}, 422, "price"),
        ("/v1/ads", ad_row("tent", url="javascript:alert(1)"), 422, "url"),
        ("/v1/members", {"id": "z", "city": "\ud800"}, 422, "city"),
    ],
    ids=lambda value: str(value)[:30].encode(errors="replace").decode(),
)
def test_a_malformed_request_is_named(server, path, body, status, named):
    reply = server.call("POST", path, body, {"Content-Type": "application/json"})
    assert (reply.status, named in reply.json["error"]) == (status, True), reply.body


def test_a_slip_in_the_settings_stops_nothing(server):
    file = server.site.storage.settings_file
    before = file.read_text()
    file.write_text(before + "other_page = []\n")
    try:
        assert (
            server.call("POST", "/v1/ads", {"id": "loan", "status": "paused"}).json["updated"] == 1
        )
        soon(lambda: "The earlier settings stay" in server.log)
    finally:
        file.write_text(before)
    assert server.call("GET", "/v1/report?from=2026-01-01&to=9999-12-31").status == 200
    assert server.call("GET", "/v1/report?form=2026-01-01").json["field"] == "form"


def test_a_chunked_body_is_limited_too(server):
    assert server.call("POST", "/v1/tag", iter([b" " * 10_000] * 2)).status == 413


def test_an_image_is_served_from_here_and_never_from_the_advertiser(server):
    server.call("PATCH", "/v1/ads/bike", {"image": "https://advertiser.example/pixel.png"})
    assert server.ads("gym")[0]["image_url"] is None
    picture = io.BytesIO()
    Image.new("RGB", (30, 20)).save(picture, "PNG")
    assert server.call("PUT", "/v1/ad-images/bike", b"<svg onload='alert(1)'/>").status == 422
    assert server.call("PUT", "/v1/ad-images/bike", picture.getvalue()).status == 200
    reply = server.get(soon(lambda: server.ads("gym")[0]["image_url"]))
    assert (reply.body, reply.headers["Content-Type"]) == (picture.getvalue(), "image/png")


def test_metrics_add_up_over_the_workers_and_the_log_is_json(server):
    def slots():
        lines = server.call("GET", "/metrics").body.decode().splitlines()
        return next(
            float(line.split()[1]) for line in lines if line.startswith("wantads_slots_total")
        )

    server.ads("camp")
    before = slots()
    for _ in range(20):
        server.ads("camp", count=2)
    assert slots() - before == 40
    assert all("message" in json.loads(line) for line in server.log.splitlines())


def test_a_second_server_on_the_port_is_refused(server):
    done = run("serve", "--site", server.site.folder, "--port", server.port)
    assert (done.returncode, "--port" in done.stderr) == (2, True)


def test_no_generated_request_gets_a_500(site, tmp_path):
    with Server(stock(site, [CPC]), workers=1) as server:
        checks = "not_a_server_error,response_schema_conformance,status_code_conformance"
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{server.url}/openapi.json",
        ]
        command += ["-H", f"Authorization: Bearer {server.key}", "--checks", checks, "--seed", "1"]
        command += ["--max-examples", "15", "--phases", "fuzzing", "--max-redirects", "0"]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
        assert done.returncode == 0, done.stdout[-4000:] + server.log[-3000:]


def test_acknowledged_events_survive_a_kill_and_a_full_disk(site):
    stock(site, [CPC | {"budget": "10"}]).train()
    with Server(site) as server, ThreadPoolExecutor(8) as pool:
        ads = [server.ads("camp", visitor={"id": f"v{n}"})[0] for n in range(32)]
        replies = pool.map(
            lambda ad: server.get(ad["click_url"]), [ad for ad in ads[:30] for _ in range(3)]
        )
        assert [reply.outcome for reply in replies].count("counted") == 30
    with Server(site) as server:
        assert server.get(ads[0]["click_url"]).outcome == "repeated"
        unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
        for worker in server.workers():  # no file may grow, as on a full disk
            resource.prlimit(worker, resource.RLIMIT_FSIZE, (1, unlimited[1]))
        assert server.get(ads[30]["view_url"]).status == 503
        assert server.get(ads[31]["click_url"])[0] == 302
        assert server.ids("camp") == []
        for worker in server.workers():
            resource.prlimit(worker, resource.RLIMIT_FSIZE, unlimited)
        assert server.get(ads[30]["view_url"]).outcome == "counted"
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(30) == 0
    [row] = site.report()
    assert (row.views, row.clicks, row.spend) == (31, 30, "10.00")
