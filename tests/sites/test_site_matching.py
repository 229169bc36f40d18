from tests.conftest import EXAMPLES
from tests.sites.helpers import NOTHING
from wantads import Page


def test_match_uses_the_sites_ads_profiles_and_latest_changes(any_site):
    site = any_site
    site.import_("ads", EXAMPLES / "ads.csv")
    site.import_(
        "posts",
        [{"id": n, "author": "ann", "text": t} for n, t in enumerate([NOTHING, "I need a kayak."])],
    )
    assert site.match(posts=["0"])[0].ads == ()
    site.import_("ads", [{"id": "kayak", "title": "Sea kayaks"}])
    for [matches] in (site.match(posts=["0"]), site.match(Page(NOTHING), author="ann")):
        assert (matches.level, matches.ads[0].id) == ("profile", "kayak")
    site.import_("ads", [{"id": "kayak", "title": "Sea kayaks", "status": "paused"}])
    assert site.match(posts=["1"], method="bcca")[0].ads == ()
