from urllib.parse import urlencode

import wantads
from tests.web.console.conftest import SCREENS

MARKUP = '"><b id="injected">x</b>'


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
    wantads.Experiment(site, MARKUP).stop()  # only one may run, and the server is shared
    assert shown >= 10
