import csv


def test_an_advertisers_report_holds_only_their_campaigns(console):
    tab = console("campaigns")
    tab.select_option("[name=advertiser]", "Spokes & Soles")
    with tab.expect_download() as download:
        tab.get_by_text("Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert {row["campaign"] for row in rows} == {"spokes"}


def test_a_long_list_is_paged_without_gaps(server, console):
    def ids(tab):
        return tab.locator("tbody .note").all_inner_texts()

    rows = [{"id": f"paged-{n}", "title": f"Lamp {n}", "campaign": "paged"} for n in range(30)]
    server.site.import_("ads", rows)
    tab = console("ads?campaign=paged")
    first = ids(tab)
    with tab.expect_navigation():
        tab.get_by_text("Next page").click()
    assert (len(first), sorted(first + ids(tab))) == (25, sorted(row["id"] for row in rows))
    assert not tab.get_by_text("Next page").count()
