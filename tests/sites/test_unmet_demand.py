import pytest

from wantads.sites.site_inventory import site_catalog
from wantads.sites.unmet_demand import unmet_demand


def wanted(site):
    catalog = site_catalog(site.storage.database, site.storage.cache)
    return [demand.want for demand in unmet_demand(site.storage, catalog)]


def add_ad(site, title):
    site.import_("ads", [{"id": title, "title": title, "url": "https://shop.example/"}])


def add_posts(site, text):
    site.import_("posts", [{"id": name, "author": name, "text": text} for name in "xyz"])


@pytest.mark.parametrize(
    ("text", "want", "neighbour", "thing"),
    [
        ("I need a coffee machine.", "coffee machine", "Fresh coffee beans", "Coffee machines"),
        (
            "Ich brauche eine Kaffeemaschine.",
            "kaffeemaschine",
            "Kaffeebohnen aus der eigenen Rösterei",
            "Kaffeemaschinen",
        ),
    ],
    ids=["en", "de"],
)
def test_only_the_thing_itself_meets_a_want(site, text, want, neighbour, thing):
    add_posts(site, text)
    add_ad(site, neighbour)
    assert wanted(site) == [want]
    add_ad(site, thing)
    assert wanted(site) == []


def test_a_released_post_counts_as_demand_and_feeds_no_profile(site):
    add_posts(site, "My father died last night and I can't stop crying. I need a kayak.")
    add_ad(site, "Loose-leaf tea")
    assert wanted(site) == []
    for post in "xyz":
        site.override(post, False)
    assert wanted(site) == ["kayak"]
    assert site.profile("x").interests == ()
