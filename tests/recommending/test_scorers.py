"""The click paper's equations and the other scores, against plain NumPy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from tests import formulas
from wantads.core.times import DAY, UNDATED
from wantads.recommending.click_log import ClickLog, Events
from wantads.recommending.click_training import train_on
from wantads.recommending.rankers import paper_learners
from wantads.recommending.rankers.bayes_net import fit_bayes_net
from wantads.recommending.scorers import boosted_filtering, search_bounds
from wantads.recommending.scorers.click_thresholds import predicts_click, thresholds
from wantads.recommending.scorers.content_filtering import TfIdf
from wantads.recommending.scorers.latent_factors import Ease
from wantads.recommending.scorers.neighbour_search import cosine_neighbours, euclidean_neighbours
from wantads.recommending.scorers.score_kinds import DenseScores, SparseScores
from wantads.recommending.scorers.scorer_set import papers_votes
from wantads.recommending.sparse_matrix import SparseMatrix
from wantads.recommending.training_options import TrainOptions
from wantads.text.tokenizer import TOKENIZER


def events(counts, times=None):
    members, targets = np.nonzero(counts)
    dated = np.full(len(members), UNDATED) if times is None else times[members, targets]
    return Events(members, targets, dated, counts[members, targets])


def random_log(seed, members, ads, dated=False):
    """Small and coarse, so that ties are everywhere."""
    rng = np.random.default_rng(seed)
    clicks = (rng.random((members, ads)) < rng.random((members, 1)) * 0.5).astype(float)
    visits = (
        rng.integers(0, 3, (members, members))
        * (rng.random((members, members)) < 0.3)
        * (1 - np.eye(members))
    )
    texts = [
        " ".join(rng.choice(["tea", "tent", "帐篷", "boot", "map"], rng.integers(0, 4)))
        for _ in range(ads)
    ]
    times = rng.integers(0, 400, clicks.shape) * DAY if dated else None
    vectors = rng.normal(size=(ads, 384)).astype(np.float32)
    return (
        ClickLog(members, texts, vectors, events(clicks, times), events(visits), lambda at: {}),
        clicks,
        visits,
    )


def five_filters(log, k):
    tf_idf, rows = TfIdf.fit(log.ad_texts, "words"), np.arange(log.member_count)
    stated = tf_idf.weights_of([""] * len(rows))
    votes = papers_votes(log, rows, tf_idf, stated, TrainOptions(cf_k=k, sf_k=k, boosted_k=k))
    return {"cbf": tf_idf.cbf(log.clicks, stated)} | {
        n: SparseScores(v, log.clicks) for n, v in votes.items()
    }


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(1, 9), st.integers(1, 6))
def test_the_five_filters_equal_their_equations(seed, members, ads, k):
    log, clicks, visits = random_log(seed, members, ads)
    content = formulas.cbf(clicks, [TOKENIZER.terms(text) for text in log.ad_texts])
    social = formulas.sf(clicks, visits, k)
    expected = {
        "cbf": content,
        "cf": formulas.cf(clicks, k),
        "sf": social,
        "cbcf": formulas.boosted(clicks, content, k),
        "sfcf": formulas.boosted(clicks, social, k) * visits.any(),
    }
    for name, scores in five_filters(log, k).items():
        np.testing.assert_allclose(scores.whole(), expected[name], atol=1e-5, err_msg=name)


def test_the_bounded_fill_agrees_with_the_dense_one_while_it_keeps_every_fill(monkeypatch):
    log, _, _ = random_log(1, 60, 40)
    dense = five_filters(log, 5)["cbcf"].whole()
    monkeypatch.setattr(boosted_filtering, "LARGEST_DENSE", 0)
    assert np.isclose(five_filters(log, 5)["cbcf"].whole(), dense).all(axis=1).mean() > 0.9


def test_aligned_neighbours_are_the_nearest_of_those_with_a_high_cosine():
    rng, rows, everyone = np.random.default_rng(0), np.arange(300), np.ones(300, bool)
    vectors = (rng.random((300, 40)) ** 4 * rng.random((300, 1)) ** 3).astype(np.float32)
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    closest = np.argsort(2 * np.eye(300) - unit @ unit.T)[:, :45]
    distances = np.linalg.norm(vectors[:, None] - vectors[closest], axis=2)
    expected = np.take_along_axis(closest, np.argsort(distances)[:, :5], axis=1)
    search = SparseMatrix.of(vectors), rows, SparseMatrix.of(vectors), everyone, 5
    assert (euclidean_neighbours(*search, aligned=True) == expected).mean() > 0.99
    assert (euclidean_neighbours(*search) == expected).mean() < 0.9


@pytest.mark.parametrize("shape", [(30, 12), (12, 30)])
def test_ease_equals_its_formula_from_either_side(shape):
    log, clicks, _ = random_log(2, *shape)
    found = SparseScores(*Ease(log.clicks).factors(5.0, np.arange(shape[0]))).whole()
    np.testing.assert_allclose(
        found[clicks == 0], formulas.ease(clicks, 5.0)[clicks == 0], atol=1e-4
    )


@pytest.mark.parametrize(
    ("rule", "formula"),
    [
        ("mean", np.mean),
        ("max", np.max),
        ("mean+sd", lambda x: x.mean() + x.std()),
        ("mean-sd", lambda x: x.mean() - x.std()),
        ("mean+2sd", lambda x: x.mean() + 2 * x.std()),
    ],
)
def test_thresholds(rule, formula):
    log, clicks, _ = random_log(3, 20, 9)
    scores, exact = five_filters(log, 5)["cf"], formulas.cf(clicks, 5)
    limits = np.array(
        [formula(s[c > 0]) if c.any() else 0 for s, c in zip(exact, clicks, strict=True)]
    )
    found = thresholds(scores, log.clicks, rule)
    np.testing.assert_allclose(found, limits, atol=1e-6)
    assert (predicts_click(scores.whole(), found) == (exact > limits[:, None] + 1e-9)).all()


def test_time_windows_are_nested():
    log, _, _ = random_log(4, 40, 20, dated=True)
    for window, days in (("long", 365.25), ("mid", 182.6), ("short", 152.2)):
        times = log.click_events.times
        kept = log.last_months(TrainOptions(window).months).click_events.times
        assert kept.tolist() == times[times >= times.max() - days * DAY].tolist()


@given(st.integers(0, 10**6), st.integers(0, 40), st.integers(1, 25), st.booleans())
def test_every_score_keeps_the_contract(seed, members, ads, dated):
    log, _, _ = random_log(seed, members, ads, dated)
    trained = train_on(log, TrainOptions())
    people = trained.people.take(np.arange(-1, members))  # an unknown member first
    allowed, every_ad = np.arange(ads) % 4 != 1, np.tile(np.arange(-1, ads), (members + 1, 1))
    open_ads = allowed & (people.clicks.scipy.toarray() == 0)
    assert np.isfinite(trained.rankers.warm.weights).all()
    for name, scores in trained.scorers.scores(people).items():
        everything = scores.score(every_ad)
        assert np.isfinite(everything).all(), name
        assert not everything[:, 0].any(), name
        for row, (found, values) in enumerate(
            zip(*scores.candidates(3, allowed, people.clicks), strict=True)
        ):
            found, values = found[found >= 0], values[found >= 0]
            best = np.sort(everything[row, 1:][open_ads[row]])[::-1][:3]
            assert open_ads[row, found].all(), name
            assert len(found) >= (best > 1e-6).sum(), name
            np.testing.assert_allclose(values, best[: len(found)], atol=1e-4, err_msg=name)


def test_saved_learners_answer_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    scores = rng.random((2000, 3)).astype(np.float32)
    clicked = rng.random(2000) < scores[:, 0] * scores[:, 1]
    standard = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    expected = LogisticRegression(tol=1e-8).fit(standard, clicked).decision_function(standard)
    np.testing.assert_allclose(
        paper_learners.fit_linear("lr", scores, clicked)(scores), expected, atol=1e-3
    )
    assert (
        np.corrcoef(paper_learners.fit_linear("svm", scores, clicked)(scores), expected)[0, 1]
        > 0.99
    )
    tree = DecisionTreeClassifier(
        criterion="entropy", max_depth=10, min_samples_leaf=5, random_state=0
    )
    ours = paper_learners.fit_tree(scores, clicked, 0)
    np.testing.assert_array_equal(
        ours(scores), ours.logits[tree.fit(scores, clicked).apply(scores)]
    )


def test_the_bayesian_network_learns_which_scores_depend_on_each_other():
    scores = (np.random.default_rng(0).random((4000, 3)) < 0.5).astype(np.float32)
    clicked = scores[:, 0] != scores[:, 2]  # beyond naive Bayes
    network = fit_bayes_net(scores, clicked)
    assert network.parents[2] == 0
    assert ((network(scores) > 0) == clicked).all()


def test_a_matrix_takes_rows_and_the_empty_row():
    dense = np.array([[0, 2, 0], [0, 0, 0], [1, 0, 3]], float)
    assert SparseMatrix.of(dense).take(np.array([2, -1, 0])).scipy.toarray().tolist() == [
        [1, 0, 3],
        [0, 0, 0],
        [0, 2, 0],
    ]


def test_a_bounded_search_is_exact_while_nothing_is_cut_and_close_when_much_is(monkeypatch):
    rng = np.random.default_rng(0)
    own = np.arange(400)[:, None] % 4 == np.arange(60) % 4
    clicks, rows = SparseMatrix.of(rng.random(own.shape) < np.where(own, 0.5, 0.03)), np.arange(400)
    tf_idf = TfIdf.fit([f"kind{n % 4} item{n} sort{n % 7}" for n in range(60)], "words")
    nothing, everything = SparseMatrix.empty(400, len(tf_idf.terms)), np.ones(60, bool)
    exact = cosine_neighbours(clicks, rows, 5).values
    best = tf_idf.cbf(clicks, nothing).candidates(5, everything, clicks)[1]
    assert cosine_neighbours(clicks, rows, 5, bounded=True).values == pytest.approx(exact, abs=1e-5)
    for name, value in {"LARGE_LOG": 0, "MEMBERS_AN_AD": 25, "ADS_A_TERM": 10}.items():
        monkeypatch.setattr(search_bounds, name, value)
    assert 0.85 < cosine_neighbours(clicks, rows, 5, bounded=True).values.sum() / exact.sum() < 1
    cut = TfIdf.fit([f"kind{n % 4} item{n} sort{n % 7}" for n in range(60)], "words", members=400)
    assert (
        0.9 < cut.cbf(clicks, nothing).candidates(5, everything, clicks)[1].sum() / best.sum() <= 1
    )


def test_dense_candidates_can_be_kept_to_some_ads():
    rng, among = np.random.default_rng(0), np.array([1, 4, 5, 8])
    left, right = (rng.normal(size=(size, 3)).astype(np.float32) for size in (6, 10))
    seen, allowed = SparseMatrix.of(rng.random((6, 10)) < 0.3), np.arange(10) != 4
    found = DenseScores(left, right, among).candidates(3, allowed, seen)[0]
    expected = DenseScores(left, right).candidates(
        3, allowed & np.isin(np.arange(10), among), seen
    )[0]
    assert found.tolist() == expected.tolist()
