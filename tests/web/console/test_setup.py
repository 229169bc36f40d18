from tests.servers import soon
from tests.web.console.conftest import fill, press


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
