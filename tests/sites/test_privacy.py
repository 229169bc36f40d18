from tests.servers import POSTS, stock
from tests.sites.helpers import CPC, first_ad, totals
from wantads.store.pseudonyms import ErasedMembers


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
    used, unused = (first_ad(site, None, viewer=name) for _ in range(2))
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
    first_ad(site, None, viewer=name)
    assert not any(site.export_member(name)[key] for key in data.keys() - {"member", "profile"})
    assert name not in {found.user for found in site.recommend()}
    assert site.recommend(name)[0].ads == site.recommend("a stranger")[0].ads
    for folder in (site.folder, site.backup(tmp_path / "copy")):
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            assert not any(word in file.read_bytes() for word in (name.encode(), b"Zanzibar")), file


def test_only_an_erased_member_is_known_as_erased(any_site):
    any_site.import_("members", [{"id": "ann"}, {"id": "bob"}])
    any_site.erase("ann")
    with any_site.storage.database.reading() as connection:
        erased = ErasedMembers.of(connection)
    assert [erased.is_erased(member) for member in ("ann", "bob")] == [True, False]
