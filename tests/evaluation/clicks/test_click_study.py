"""The click study, on a small synthetic log with planted communities."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scikit_posthocs
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import wantads
from tests.conftest import lines_of, run
from tests.servers import stock
from wantads.core.times import DAY, day_named
from wantads.evaluation.clicks import member_learners
from wantads.evaluation.clicks.click_measures import measured
from wantads.evaluation.clicks.fold_plan import plan_for
from wantads.evaluation.clicks.fold_runs import study_of
from wantads.evaluation.clicks.study_data import ClickData, StudyOptions
from wantads.evaluation.clicks.study_sources import from_folder
from wantads.evaluation.significance import FriedmanRanking, critical_difference, paired_p
from wantads.recommending.rankers.linear_solver import fit_linears
from wantads.recommending.scorers.score_kinds import DenseScores
from wantads.recommending.sparse_matrix import SparseMatrix

START = day_named("2025-01-01", "UTC").start
TOPICS = ["露营 帐篷 睡袋", "钢琴 课程 音乐", "面包 烘焙 面粉"]


def write_log(folder, dated=True, size=36):
    rng = np.random.default_rng(0)
    folder.mkdir(exist_ok=True)
    ads = [{"id": f"a{n}", "title": f"{TOPICS[n % 3]} {n}"} for n in range(45)]
    clicks = [
        {
            "user": f"u{user}",
            "ad": f"a{ad}",
            "time": (START + (7 * ad + int(rng.integers(40))) * DAY) // 10**6,
        }
        for user in range(size)
        for ad in range(45)
        if rng.random() < (0.7 if ad % 3 == user % 3 else 0.04)
    ]
    visits = [
        {"user": f"u{user}", "visited": f"u{(user + step) % size}"}
        for user in range(size)
        for step in (3, 6)
    ]
    for name, rows in {"ads": ads, "clicks": clicks, "visits": visits}.items():
        pl.DataFrame(rows).drop([] if dated else ["time"], strict=False).write_csv(
            folder / f"{name}.csv"
        )
    return folder


def by_community(clicks):
    assert clicks.columns == ["user", "ad", "time"]
    return lambda users, ads: [[int(u[1:]) % 3 == int(a[1:]) % 3 for a in ads] for u in users]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = write_log(tmp_path_factory.mktemp("log"))
    pl.DataFrame({"id": ["u0"], "joined": ["2025-12-01"]}).write_csv(folder / "members.csv")
    return wantads.evaluate_clicks(folder, folds=3, scorers={"<mine>": by_community})


def rows_of(report, table):
    return [row for row in report.rows if row["table"].startswith(table)]


def test_the_study_has_every_table_and_finds_the_planted_taste(report):
    titles = " ".join(section.title for section in report.sections)
    for part in (
        "Deployment",
        "neighbours",
        "Chinese",
        "Paired",
        *(f"Table {n}" for n in range(1, 6)),
    ):
        assert part in titles
    assert all("method" in row for row in report.rows)
    assert "35 of 35 eligible" in report.sections[1].note
    aucs = {r["method"]: r["auc"] for r in report.rows if r.get("window") == "long" and "auc" in r}
    assert aucs.pop("never click") == 0.5
    assert aucs.pop("popular") < 0.6 < min(aucs.values())
    assert aucs["<mine>"] > 0.85
    assert {row["n"] for row in rows_of(report, "Figure 2")} == {3 * 3}
    assert len({row["scores"] for row in rows_of(report, "Figure 3")}) == 5 + 7
    assert report.skipped == ["Log loss and calibration were skipped. They need a table of views."]


def test_the_report_opens_with_its_verdict_and_loads_nothing(report, tmp_path, tab):
    report.to_html(tmp_path / "report.html")
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto((tmp_path / "report.html").as_uri())
    assert tab.locator("h1 + .verdict").inner_text().startswith("On later clicks, the leader is")
    assert (len(requests), tab.locator("svg").count(), tab.locator("mine").count()) == (1, 7, 0)


@pytest.mark.parametrize("dated", [True, False])
def test_a_members_hidden_clicks_change_no_prediction_for_them(tmp_path, dated):
    options = StudyOptions(
        folds=3,
        scorers={"count": lambda clicks: lambda u, a: np.full((len(u), len(a)), len(clicks))},
    )

    def predictions(folder):
        data = ClickData(**vars(from_folder(folder)))
        study = study_of(data, plan_for(data, options), options)
        plan, fold = study.plan, study.plan.folds[0]
        found = [*study.inner_predictions(fold)]
        found += [each for window in plan.windows for each in study.predictions(window, fold)]
        return data, plan, found

    data, plan, before = predictions(write_log(tmp_path, dated))
    user, hidden = data.members[plan.folds[0][0]], [data.ads[row] for row in plan.hidden]
    clicks = pl.read_csv(tmp_path / "clicks.csv")
    own = (pl.col("user") == user) & pl.col("ad").is_in(hidden)
    # Every hidden ad is flipped. A click that dates an ad or ends the log must stay, or the
    # study itself would be another.
    flipped = clicks.filter(
        pl.col("ad").is_in(hidden), ~pl.col("ad").is_in(clicks.filter(own)["ad"].implode())
    )
    added = flipped.unique("ad", keep="last").with_columns(user=pl.lit(user))
    if dated:
        own &= pl.col("time").is_between(
            pl.col("time").min().over("ad"), pl.col("time").max(), closed="none"
        )
    pl.concat([clicks.filter(~own), added]).write_csv(tmp_path / "clicks.csv")
    _, changed, after = predictions(tmp_path)
    assert (plan.truth(plan.folds[0])[0][0] != changed.truth(plan.folds[0])[0][0]).sum() >= 5
    assert len(before) > 100
    for (key, first), (_, second) in zip(before, after, strict=True):
        assert np.array_equal(first.scores[0], second.scores[0]), key
        assert np.array_equal(first.clicks[0], second.clicks[0]), key


def test_a_thin_log_skips_parts_and_says_why(tmp_path):
    write_log(tmp_path, dated=False, size=8)
    done = run("evaluate", "clicks", tmp_path)
    assert (done.returncode, done.stdout.strip()) == (0, "The log allows no part of the study.")
    assert "10 folds need 20 members" in done.stderr
    assert "needs clicks with differing times" in done.stderr
    for name in ("ads", "visits"):
        (tmp_path / f"{name}.csv").unlink()
    (tmp_path / "mine.py").write_text(
        "def fit(clicks):\n return lambda u, a: [[0] * len(a)] * len(u)"
    )
    done = run(
        "evaluate", "clicks", tmp_path, "--folds=2", f"--scorer={tmp_path}/mine.py:fit", "--json"
    )
    methods = {row["method"] for row in lines_of(done)}
    assert {"cf", "lr", "best", "fit", "never click", "popular"} <= methods - {"cbf", "sf"}
    assert "SF and SFCF were skipped" in done.stderr


def test_what_is_not_used_or_fails_is_named(tmp_path):
    write_log(tmp_path, size=8)
    clicks = pl.read_csv(tmp_path / "clicks.csv").rename({"time": "Seen (UTC)"})
    clicks.with_columns(pl.col("ad").str.to_uppercase()).write_csv(tmp_path / "clicks.csv")
    for name in ("Later_Clicks.csv", "notes.csv"):
        clicks.head(1).select("user", "ad").write_csv(tmp_path / name)
    said = " ".join(wantads.evaluate_clicks(tmp_path).skipped)
    assert all(
        part in said for part in ("Not used: notes.csv.", "one of Seen (UTC)", "such as 'A0'")
    )
    for scorer, message in [
        (lambda clicks: clicks["item"], r"test_study.py, line \d+. ColumnNotFoundError"),
        (lambda clicks: None, "must return a function"),
        (lambda clicks: lambda users, ads: np.full((len(users), len(ads)), np.nan), "NaN"),
    ]:
        with pytest.raises(wantads.InputError, match=message):
            wantads.evaluate_clicks(clicks, folds=2, scorers={"mine": scorer})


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


@given(arrays(np.int8, (3, 12), elements=st.integers(0, 3)))
def test_the_measures_are_scikit_learns(drawn):
    truth, scores, predicted = drawn[0] > 1, drawn[1], drawn[2] > 1
    expected = [
        metrics.mean_absolute_error(1 * truth, 1 * predicted),
        metrics.roc_auc_score(truth, scores) if 0 < truth.sum() < 12 else np.nan,
        *metrics.precision_recall_fscore_support(
            truth, predicted, average="binary", zero_division=np.nan
        )[:3],
    ]
    assert measured(truth[None], scores[None], predicted[None])[:, 0] == pytest.approx(
        expected, nan_ok=True
    )


@pytest.mark.parametrize("learner", ["lr", "svm"])
def test_the_batched_learners_are_scikit_learns(learner):
    rng = np.random.default_rng(0)
    scores = rng.gamma(0.5, size=(6, 3, 200)).astype(np.float32)
    clicked = (
        scores[:, 0] + np.arange(6)[:, None] * rng.normal(size=(6, 200)) > 2
    )  # the first is separable
    fitted = fit_linears(learner, scores, clicked, np.ones(clicked.shape))
    for own, labels, weights, bias in zip(
        scores, clicked, fitted.weights, fitted.bias, strict=True
    ):
        model = (LogisticRegression if learner == "lr" else LinearSVC)(tol=1e-8, max_iter=5000)
        scaled = stats.zscore(own.T.astype(float))
        assert own.T @ weights + bias == pytest.approx(
            model.fit(scaled, labels).decision_function(scaled), abs=0.02
        )


def test_a_sample_of_unclicked_ads_stands_for_them_all(monkeypatch):
    rng = np.random.default_rng(0)
    taste = rng.normal(size=(6000, 1)).astype(np.float32)
    clicks = SparseMatrix.of(
        (rng.random((2, 6000)) < 1 / (1 + np.exp(4 - taste.T))) * (np.arange(6000) < 5000)
    )
    given = (
        {"x": DenseScores(np.ones((2, 1), np.float32), taste)},
        clicks,
        *np.split(np.arange(6000), [5000]),
    )
    sampled = member_learners.Cases.of(*given).logits("lr", ["x"])
    monkeypatch.setattr(member_learners, "MOST_UNCLICKED", 5000)
    assert np.abs(sampled - member_learners.Cases.of(*given).logits("lr", ["x"])).mean() < 0.1


def test_critical_differences_for_four_methods_on_fourteen_sets():
    assert critical_difference(4, 14, "Nemenyi") == pytest.approx(1.25, abs=0.005)
    assert critical_difference(4, 14, "Nemenyi", 0.1) == pytest.approx(1.12, abs=0.005)
    assert critical_difference(4, 14, "Bonferroni-Dunn") == pytest.approx(1.16, abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_rank_tests_agree_with_scikit_posthocs(seed):
    errors = np.random.default_rng(seed).normal(size=(30, 5)) + np.arange(5) * 0.4
    table = pd.DataFrame(errors, columns=list("abcde"))
    named = {name: table[name].to_numpy() for name in table}
    nemenyi, dunn = (FriedmanRanking.of(named, test) for test in ("Nemenyi", "Bonferroni-Dunn"))
    theirs = scikit_posthocs.posthoc_nemenyi_friedman(table) < 0.05
    assert [[nemenyi.differ(a, b) for b in table] for a in table] == theirs.to_numpy().tolist()
    against_control = scikit_posthocs.posthoc_siegel_friedman(table)["a"] * 4 < 0.05
    assert [dunn.differ("a", name) for name in table] == against_control.tolist()
    assert paired_p(named["a"], named["b"]) == pytest.approx(
        stats.ttest_rel(named["a"], named["b"]).pvalue
    )
    assert not FriedmanRanking.of(dict.fromkeys("abc", np.zeros(10)), "Nemenyi").differ("a", "b")
