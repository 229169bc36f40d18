from tests.sites.helpers import days_ago, query_rows
from wantads.sites import post_reading


def test_posts_are_read_newest_first_and_again_only_when_text_or_reader_changes(
    any_site, monkeypatch
):
    site = any_site
    rows = [{"id": n, "text": f"Post {n}.", "time": days_ago(n)} for n in range(40)]
    assert site.import_("posts", rows, read_for=0).unread_posts == 40
    with monkeypatch.context() as patched:
        patched.setattr(post_reading, "monotonic", iter([0, 0, 9]).__next__)
        assert site.read_posts(seconds=1) == (32, 8)
    assert query_rows(site, "SELECT max(CAST(post AS INTEGER)) FROM readings") == [(31,)]
    assert site.read_posts() == (8, 0)
    changed = [rows[0] | {"text": "New."}, rows[1] | {"tags": "tea"}]
    assert site.import_("posts", changed, read_for=0).unread_posts == 1
    monkeypatch.setattr(post_reading, "FEATURES_VERSION", "next")
    assert site.read_posts() == (40, 0)
