from tests.sites.helpers import TABLES


def test_tables_arrive_in_any_order(any_site):
    site = any_site
    assert site.import_("clicks", TABLES["clicks"]).dangling == {"clicks on an unknown ad": 2}
    site.import_("ads", [{"id": "007", "title": "Tea", "campaign": "c"}])
    assert site.status().dangling == {"clicks on an unknown ad": 1, "ads of an unknown campaign": 1}
