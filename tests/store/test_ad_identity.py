import pytest

from tests.sites.helpers import counts, query_rows
from wantads.sites.row_edits import add_rows

TENT = "101,Tent,https://a.example/tent"
CASINO = "101,Casino,https://b.example/casino"
BOTH = [("101", "a", "Tent"), ("b:101", "b", "Casino")]


@pytest.fixture
def feed(write):
    return lambda *lines, more="": write("feed.csv", "\n".join([f"id,title,url{more}", *lines, ""]))


@pytest.fixture
def shops(any_site, feed):
    any_site.import_("ads", feed(TENT), campaign="a")
    any_site.import_("ads", feed(CASINO), campaign="b")
    return any_site


def running(site):
    query = "SELECT id, campaign, title FROM ads WHERE status = 'active' ORDER BY id"
    return query_rows(site, query)


def test_two_feeds_with_one_id_each_keep_their_own_ad(shops, feed):
    assert running(shops) == BOTH
    assert counts(shops.import_("ads", feed(TENT), campaign="a")) == (0, 0, 1)
    result = shops.import_("ads", feed("101,Poker,https://c.example/"), campaign="b")
    assert (counts(result), result.renamed) == ((0, 1, 0), {"101": "b:101"})
    assert "'101' is 'b:101'" in result.notes[0]
    assert running(shops) == [BOTH[0], ("b:101", "b", "Poker")]


def test_a_campaign_column_a_posted_row_and_a_feed_without_campaign_take_nothing(any_site, feed):
    site = any_site
    for _ in range(2):
        site.import_("ads", feed(f"{TENT},a", more=",campaign"))
        site.import_("ads", feed(f"{CASINO},b", more=",campaign"))
        site.import_("ads", feed("101,Tea,https://d.example"))
        add_rows(site.storage, "ads", [{"id": 101, "title": "Gin", "campaign": "c"}])
    add_rows(site.storage, "ads", [{"id": 101, "campaign": "b", "description": "Win"}])
    assert running(site) == [*BOTH, ("c:101", "c", "Gin"), ("house:101", None, "Tea")]
    assert site.get("ads", "b:101")["description"] == "Win"


def test_one_sheet_runs_in_two_campaigns_and_a_house_ad_can_join_one(site):
    sheet = [{"title": "Tent", "url": "https://a.example"}]
    site.import_("ads", sheet)
    for campaign in "abab":
        site.import_("ads", sheet, campaign=campaign)
    assert [campaign for _, campaign, _ in running(site)] == ["a", "b"]


def test_a_new_id_is_never_one_that_is_in_use(site, feed):
    site.import_("ads", feed(TENT), campaign="a")
    for _ in range(2):
        site.import_("ads", feed(CASINO, "b:101,Dice,https://b.example/dice"), campaign="b")
    assert running(site) == [BOTH[0], ("b:101", "b", "Dice"), ("b:101:2", "b", "Casino")]


def test_a_sync_keeps_to_its_campaign_and_spares_a_rejected_row(shops, feed, tmp_path):
    dice = "7,Dice,https://b.example/dice"
    options = {"campaign": "b", "sync": True, "rejects": tmp_path / "bad.csv"}
    assert shops.import_("ads", feed("101,,", dice), **options).retired == 0
    assert shops.import_("ads", feed(dice), **options).retired == 1
    assert running(shops) == [BOTH[0], ("7", "b", "Dice")]


def test_an_ad_that_was_moved_is_still_updated_by_its_feed_alone(shops, feed):
    shops.change("ads", "101", {"campaign": "c"})
    assert counts(shops.import_("ads", feed(TENT.replace("T", "V")), campaign="a")) == (0, 1, 0)
    shops.import_("ads", feed("101,Tea,https://d.example"), campaign="c")
    assert running(shops) == [("101", "c", "Vent"), BOTH[1], ("c:101", "c", "Tea")]


@pytest.mark.parametrize("lines", [2, 3])
def test_an_edited_export_moves_an_ad(shops, tmp_path, lines):
    export = tmp_path / "ads.csv"
    shops.export("ads", export)
    assert counts(shops.import_("ads", export)) == (0, 0, 2)
    edited = export.read_text().replace(",a,", ",b,").splitlines(keepends=True)
    export.write_text("".join(edited[:lines]))
    shops.import_("ads", export)
    assert running(shops) == [("101", "b", "Tent"), BOTH[1]]
