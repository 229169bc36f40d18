from tests.conftest import lines_of, run
from tests.servers import POSTS, ad_row, stock

GRIEF = POSTS[2]["text"]
WISH = " I need a new tent."


def test_a_safe_verdict_lapses_when_the_guard_objects_to_another_text(any_site):
    site = stock(any_site)
    site.override("camp", False)
    site.import_("posts", [{"id": "camp", "text": WISH}])
    assert site.decide({"id": "camp"}).ads
    assert site.lapsed_overrides() == []
    site.import_("posts", [{"id": "camp", "text": GRIEF + WISH}])
    assert not site.decide({"id": "camp"}).ads
    assert not site.match(posts=["camp"])[0].ads
    assert site.lapsed_overrides() == ["camp"]
    listed = lines_of(run("override", "--site", site.folder, "--json"))
    assert listed == [{"post": "camp", "verdict": "lapsed"}]
    site.override("camp", False)
    site.import_("posts", [{"id": "camp", "text": GRIEF + WISH, "tags": "family"}])
    assert site.decide({"id": "camp"}).ads
    assert site.lapsed_overrides() == []


def test_a_safe_verdict_does_not_cover_another_text_sent_under_the_posts_id(site):
    site.import_("ads", [ad_row("tent")])
    site.import_("posts", [{"id": "p", "text": GRIEF + WISH}])
    site.override("p", False)
    assert site.decide({"id": "p", "text": GRIEF + WISH}).ads
    assert not site.decide({"id": "p", "text": f"{GRIEF} My mother died too.{WISH}"}).ads


def test_a_sensitive_verdict_outlasts_an_edit_and_a_sync(site):
    stock(site).override("camp", True)
    site.import_("posts", POSTS[1:], sync=True)
    site.import_("posts", [{"id": "camp", "text": WISH}])
    assert not site.decide({"id": "camp"}).ads
