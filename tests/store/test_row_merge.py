from tests.sites.helpers import counts, query_rows


def test_an_update_keeps_the_columns_that_the_file_lacks(any_site):
    site = any_site
    site.import_("ads", [{"id": "a", "title": "Tea", "campaign": "c", "status": "paused"}])
    assert counts(site.import_("ads", [{"id": "a", "title": "Green tea"}])) == (0, 1, 0)
    assert query_rows(site, "SELECT title, campaign, status FROM ads") == [
        ("Green tea", "c", "paused")
    ]


def test_an_empty_cell_undoes_no_opt_out(any_site):
    site = any_site
    site.import_("members", [{"id": "u", "personalize": "no", "city": "Oslo"}])
    site.import_("members", [{"id": "u", "personalize": "", "age": "30"}])
    assert query_rows(site, "SELECT personalize, attributes FROM members") == [
        (0, '{"age": "30", "city": "Oslo"}')
    ]


def test_clicks_and_visits_never_double(any_site):
    site = any_site
    clicks = [{"user": f"u{n % 7}", "ad": f"a{n}"} for n in range(450)]
    assert counts(site.import_("clicks", clicks + clicks[:5])) == (450, 0, 5)
    assert counts(site.import_("clicks", clicks)) == (0, 0, 450)
    assert counts(site.import_("clicks", [click | {"time": "2025-01-01"} for click in clicks])) == (
        0,
        450,
        0,
    )
    assert counts(site.import_("clicks", clicks)) == (0, 0, 450)
    for _ in range(2):
        site.import_("visits", [{"follower": "u", "followed": "v"}] * 3)
    assert query_rows(site, "SELECT count FROM visits") == [(3,)]
    assert counts(site.import_("visits", [{"user": "u", "visited": "v", "count": 5}])) == (0, 1, 0)
    assert site.status().rows["clicks"] == 450
