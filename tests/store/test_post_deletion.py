import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

import wantads
from tests.servers import POSTS, stock
from tests.sites.helpers import query_rows

SECRET = {
    "id": "secret",
    "author": "ann",
    "title": "Zanzibar",
    "tags": "zanzibar",
    "url": "https://blog.example/zanzibar",
    "text": "I need a new tent for zanzibar.",
}
DERIVED = ("readings", "briefs", "shortlists", "pooled", "marks")


def tables_with(site, post):
    query = "SELECT post FROM {} WHERE post = '{}'"
    return [name for name in DERIVED if query_rows(site, query.format(name, post))]


@pytest.mark.parametrize("by_sync", [False, True])
def test_a_deleted_post_leaves_no_words(any_site, by_sync):
    site = stock(any_site, posts=[*POSTS, SECRET])
    site.train()
    study = wantads.Judging(site, "study")
    study.create("best", ["secret"])
    study.mark("ann", "secret", study.sheet("ann").ads, [])
    assert tables_with(site, "secret") == list(DERIVED)
    if by_sync:
        site.import_("posts", POSTS, sync=True)
    else:
        site.remove("posts", "secret")
    assert tables_with(site, "secret") == []
    assert "zanzibar" not in str(query_rows(site, "SELECT * FROM posts")).lower()
    for file in site.folder.glob("site.db*"):
        assert b"zanzibar" not in file.read_bytes().lower()
    assert site.decide({"id": "camp"}).ads
    site.import_("posts", [SECRET])
    assert "tent" in [ad.id for ad in site.decide({"url": SECRET["url"]}, count=3).ads]


def test_an_upgrade_wipes_retired_posts_and_tells_whose_pauses_are_whose(tmp_path, write):
    with tarfile.open(Path(__file__).parent / "released/site-0.2.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with closing(sqlite3.connect(tmp_path / "site/site.db")) as old:
        old.executescript("""
            UPDATE posts SET status = 'retired' WHERE id = 'camp';
            UPDATE ads SET status = 'paused', changed = changed + 1 WHERE id = 'tent';
            UPDATE ads SET status = 'paused', changed = changed + 2 WHERE id IN ('bag', 'gym');
        """)
    site = wantads.Site(tmp_path / "site")
    assert query_rows(site, "SELECT text, url FROM posts WHERE id = 'camp'") == [("", None)]
    assert tables_with(site, "camp") == []
    site.import_("ads", write("feed.csv", "id,title,status\ntent,T,active\nbag,B,active\n"))
    assert [site.get("ads", key)["status"] for key in ("tent", "bag")] == ["paused", "active"]
