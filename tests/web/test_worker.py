from tests.servers import soon
from tests.web.conftest import everywhere
from wantads.core.settings import change_settings


def test_a_forwarded_address_counts_only_from_a_trusted_proxy_and_is_not_stored(server):
    def outcome(number):
        return server.get(
            server.ads("camp")[0]["click_url"], X_Forwarded_For=f"203.0.113.{number}"
        ).outcome

    change_settings(server.site.storage.settings_file, trust_local_proxy=False)
    numbers = iter(range(10**6))
    everywhere(lambda: outcome(next(numbers) % 250) == "flood")
    soon(lambda: server.site.status().untrusted_proxies == ["127.0.0.1"])
    assert "proxy at 127.0.0.1 that is not trusted" in server.site.status().next_steps[0]
    assert "proxy at 127.0.0.1 that is not trusted" in server.log
    change_settings(server.site.storage.settings_file, trusted_proxies=["127.0.0.1"])
    assert server.site.status().untrusted_proxies == []
    everywhere(lambda: outcome(next(numbers) % 250) == "counted")
    stored = b"".join(file.read_bytes() for file in server.site.folder.glob("*.db*"))
    assert b"203.0.113" not in stored + server.log.encode()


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
