"""Live experiments and blind judging."""

import numpy as np
import pytest

import wantads
from tests.conftest import lines_of, run
from tests.servers import ADS, stock
from wantads.evaluation.live.lift import Arm, lift, views_needed


def arm_of(views, clicks):
    return Arm(
        len(views), *(each.sum() for each in (views, clicks, views**2, clicks**2, views * clicks))
    )


def simulated(rng, rate, visitors=3000):
    """Synthetic visitors differ widely in how much they view, and in how readily they click."""
    views = rng.geometric(0.05, visitors)
    return arm_of(
        views, rng.binomial(views, np.minimum(rate * rng.gamma(0.3, 1 / 0.3, visitors), 1))
    )


def share_called_different(rate, other, runs=1000):
    rng = np.random.default_rng(0)
    lifts = [lift(simulated(rng, rate), simulated(rng, other)) for _ in range(runs)]
    return np.mean([not each.low <= 0 <= each.high for each in lifts])


def test_identical_arms_differ_one_time_in_twenty_and_a_planted_lift_is_found():
    assert 0.035 < share_called_different(0.01, 0.01) < 0.07
    assert share_called_different(0.015, 0.01, 200) > 0.95


def test_an_arm_with_hardly_a_click_still_loses():
    rng = np.random.default_rng(0)
    assert lift(simulated(rng, 0.01), simulated(rng, 0.00003)).low > 5


def test_the_traffic_asked_for_finds_a_fifth_four_times_in_five():
    rng = np.random.default_rng(0)
    pilot = simulated(rng, 0.012), simulated(rng, 0.01)
    visitors = 3000 + views_needed(*pilot, prior=0.001) // 20
    lifts = [
        lift(simulated(rng, 0.012, visitors), simulated(rng, 0.01, visitors)) for _ in range(300)
    ]
    assert 0.68 < np.mean([each.low > 0 for each in lifts]) < 0.92


def test_a_member_keeps_their_arm_and_the_sums_are_theirs(any_site):
    site = stock(any_site, [{"id": "c", "pricing": "cpc", "price": 1}])
    experiment = wantads.Experiment(site, "spring")
    experiment.start("default, random")
    counts = {"best": [], "random": []}
    for member in range(90):
        decisions = [site.decide({"id": "gym"}, viewer=member) for _ in range(1 + member % 3)]
        [method] = {decision.method for decision in decisions}
        ads = [ad for decision in decisions for ad in decision.ads]
        assert "gym" not in {ad.id for ad in ads}
        clicks = int(member % 3 == 0 or method == "best")
        for place, ad in enumerate(ads):
            site.follow(ad.click_url if place < clicks else ad.view_url)
        counts[method].append((len(ads), clicks))
    site.erase("0")
    expected = lift(*(arm_of(*np.array(each).T) for each in counts.values()))
    best, other = lines_of(run("experiment", "report", "--site", site.folder, "--json"))
    assert (best["visitors"], other["lift"], other["lift_low"]) == pytest.approx(
        (len(counts["best"]), *expected[:2])
    )
    assert "best beats random" in experiment.report().verdict[0]
    with pytest.raises(wantads.InputError, match="Stop it first"):
        wantads.Experiment(site, "summer").start()
    experiment.stop()
    assert {site.decide({"id": "gym"}, viewer=member).method for member in range(20)} == {"best"}


def test_the_papers_methods_obey_the_guard_and_the_avoids(site):
    stock(site, [{"id": "c", "pricing": "cpc", "price": 1}])
    wantads.Experiment(site, "papers").start(["bcca", "pca"])
    decisions = [site.decide({"id": page}, count=3) for page in ("gym", "sad") for _ in range(20)]
    assert {(d.method, ad.id) for d in decisions for ad in d.ads} == {
        ("bcca", "bike"),
        ("pca", "bike"),
    }


def test_judges_marks_give_table_3_and_export_for_evaluate_matching(any_site, tmp_path):
    wishes = {
        "tent": "tent",
        "bike": "folding bike",
        "stove": "camping stove",
        "bag": "sleeping bag",
    }
    posts = [
        {"id": f"{ad}-{n}", "text": f"I need a {wish}."}
        for ad, wish in wishes.items()
        for n in range(3)
    ]
    site = stock(any_site, posts=posts)
    site.read_posts()
    study = wantads.Judging(site, "blind")
    assert study.create("best", pages=50) == 12
    theirs = [{"post": p["id"], "title": "Win a cruise, today"} for p in posts] + [
        {"post": "tent-0", "ad": "tent"}
    ]
    assert study.add("network", theirs) == 13
    for judge in ("ann", "bob"):
        while sheet := study.sheet(judge):
            wanted = ADS[sheet.page.id.partition("-")[0]][0]
            study.mark(
                judge,
                sheet.page.id,
                sheet.ads,
                [key for key, ad in sheet.ads.items() if ad.title == wanted],
            )
    report = study.report()
    rows = {row["method"]: row for row in report.rows if row["pages"] == "all"}
    assert (rows["best"]["welcome"], rows["network"]["click_rate"]) == pytest.approx(
        (1 / 5, 0.5 / 12)
    )
    assert report.verdict[1].startswith("best beats network")
    site.override("bike-0", True)
    assert study.sheet("cy", "bike-0") is None
    assert study.export(tmp_path / "judged") == 11
    assert wantads.evaluate_matching(tmp_path / "judged").rows[0]["welcome"] == pytest.approx(1 / 5)
