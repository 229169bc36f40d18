import pytest

from tests.conftest import EXAMPLES
from tests.sites.helpers import days_ago


def test_a_profile_fades_and_takes_nothing_sensitive(any_site):
    site = any_site
    grief = (EXAMPLES / "posts/a-hard-week.txt").read_text(encoding="utf-8")
    texts = {
        "I need a tent.": 1,
        "I want a kayak.": 60,
        "I need a printer.": 900,
        "I love golf.": 20,
        "I hate golf.": 10,
        f"{grief} I need an urn.": 0,
    }
    rows = [{"author": "ann", "text": text, "time": days_ago(days)} for text, days in texts.items()]
    site.import_("posts", [*rows[:-1], rows[-1] | {"tags": "grief"}])
    site.import_("members", [{"id": "ann", "interests": "jazz"}])
    profile = site.profile("ann")
    assert dict(profile.interests) == pytest.approx(
        {"jazz": 1, "tent": 0.98, "kayak": 0.25}, abs=0.01
    )
    assert profile.avoids == ("golf",)
    for change in ({"personalize": "no"}, {"personalize": "yes", "minor": "yes"}):
        site.import_("members", [{"id": "ann"} | change])
        assert site.profile("ann").interests == ()
