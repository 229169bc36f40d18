import pytest

from wantads.core.errors import InputError
from wantads.sites.row_edits import add_rows


@pytest.fixture
def shop(any_site, write):
    """Imports a Merchant feed with each product's availability, and returns their statuses."""

    def imported(sync=False, **availability):
        lines = [
            f"{key}\t{key}\thttps://a.example\t1 EUR\t{a}\n" for key, a in availability.items()
        ]
        file = write("feed.tsv", "".join(["id\ttitle\tlink\tprice\tavailability\n", *lines]))
        imported.result = any_site.import_("ads", file, sync=sync)
        return [any_site.get("ads", key)["status"] for key in availability]

    return imported


def test_in_stock_ends_only_the_feeds_own_pause(any_site, shop):
    shop(a="in stock", b="in stock", c="in stock")
    any_site.change("ads", "a", {"status": "paused"})
    any_site.remove("ads", "c")
    assert shop(a="out of stock", b="out of stock") == ["paused", "paused"]
    assert shop(a="in stock", b="in stock", c="in stock") == ["paused", "active", "retired"]
    assert shop.result.kept_stopped == 2
    assert "stopped by hand" in shop.result.notes[0]
    shop(sync=True, other="in stock")
    assert shop(a="in stock", b="in stock") == ["paused", "active"]
    any_site.change("ads", "a", {"status": "active"})
    assert shop(a="in stock") == ["active"]


def test_a_pause_holds_even_if_the_ad_was_out_of_stock_at_the_time(any_site, shop):
    shop(a="out of stock")
    add_rows(any_site.storage, "ads", [{"id": "a", "status": "paused"}])
    assert shop(a="in stock") == ["paused"]


def test_only_a_status_that_was_edited_in_an_export_is_the_persons(any_site, shop, tmp_path):
    shop(a="in stock", b="out of stock")
    any_site.remove("ads", "a")
    export = tmp_path / "ads.csv"
    any_site.export("ads", export)
    export.write_text(export.read_text().replace("retired", "active"))
    any_site.import_("ads", export)
    assert shop(a="in stock", b="in stock") == ["active", "active"]


def test_only_a_persons_status_revives_a_deleted_campaign(any_site, write):
    site = any_site
    file = write("campaigns.csv", "id,budget,status\nc,5,active\n")
    site.import_("campaigns", file)
    site.remove("campaigns", "c")
    site.import_("campaigns", file)
    site.import_("campaigns", [{"id": "c", "budget": 7}])
    assert add_rows(site.storage, "campaigns", [{"id": "c", "budget": 9}]).kept_stopped == 1
    assert site.get("campaigns", "c")["status"] == "retired"
    add_rows(site.storage, "campaigns", [{"id": "c", "status": "active"}])
    assert site.get("campaigns", "c")["status"] == "active"


def test_one_posted_field_revives_no_ad(any_site, shop):
    shop(deleted="in stock", gone="in stock")
    any_site.remove("ads", "deleted")
    shop(sync=True, other="in stock")
    for key in ("deleted", "gone"):
        add_rows(any_site.storage, "ads", [{"id": key, "keywords": "tents"}])
        assert any_site.get("ads", key)["status"] == "retired"


def test_a_deleted_post_returns_only_when_a_person_sends_its_text(any_site, write):
    site = any_site
    file = write("posts.csv", "id,text\np,Hello\n")
    site.import_("posts", file, read_for=0)
    site.remove("posts", "p")
    assert site.import_("posts", file, read_for=0).kept_stopped == 1
    with pytest.raises(InputError, match="text"):
        add_rows(site.storage, "posts", [{"id": "p", "tags": "news"}])
    with pytest.raises(InputError, match="no post"):
        site.get("posts", "p")
    add_rows(site.storage, "posts", [{"id": "p", "text": "Again"}])
    assert site.get("posts", "p")["text"] == "Again"
