import numpy as np
import polars as pl
import pytest

import wantads
from tests.evaluation.clicks.planted_log import rows_of
from tests.servers import stock


def test_logged_views_give_log_loss_and_calibration(tmp_path):
    rng = np.random.default_rng(0)
    ads, places = rng.integers(0, 4, 20_000), rng.integers(1, 4, 20_000)
    clicked = rng.random(20_000) < 0.04 * (1 + 2 * ads) / places
    views = {"item_id": ads, "position": places, "click": clicked.astype(int)}
    pl.DataFrame(views).write_csv(tmp_path / "impressions.csv")
    report = wantads.evaluate_clicks(tmp_path)
    losses = [row["log_loss"] for row in rows_of(report, "Views: the")]
    assert losses == sorted(losses)
    assert "beats a constant rate" in report.verdict[0]
    for row in rows_of(report, "Views: calibration"):
        assert row["predicted"] == pytest.approx(row["observed"], abs=0.04)


def test_a_site_is_judged_on_its_own_served_views(site):
    stock(site)
    for number in range(40):
        for ad in site.decide({"id": "camp"}, visitor={"id": number}, count=2).ads:
            site.follow(ad.click_url if ad.id == "tent" else ad.view_url)
    assert rows_of(wantads.evaluate_clicks(site), "Views: the")[0]["auc"] == 1
