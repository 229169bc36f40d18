import csv

import pytest

import wantads
from tests.servers import stock
from tests.sites.helpers import (
    CAMP,
    CPC,
    first_ad,
    totals,
)


def test_a_voided_click_is_refunded_and_stays_used(any_site, tmp_path):
    site = stock(any_site, [CPC | {"budget": "2"}])
    ads = [first_ad(site, name) for name in "vw"]
    for ad in ads:
        site.follow(ad.click_url)
    site.export("events", tmp_path / "events.csv")
    with (tmp_path / "events.csv").open(encoding="utf-8-sig") as file:
        click = next(row for row in csv.DictReader(file) if row["kind"] == "click")
    assert site.void("a test", event=click["event"]) == {"voided": 1, "refunded": "1.00"}
    assert site.void("a test", visitor=click["visitor"]) == {"voided": 1, "refunded": "0.00"}
    assert site.follow(ads[0].click_url) == "repeated"
    assert totals(site) == (1, 1, 2, "1.00")
    assert site.decide(CAMP).ads
    with pytest.raises(wantads.InputError, match="Give a reason, and an event"):
        site.void("everything")
