import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from wantads.recommending.rankers import paper_learners


def test_saved_learners_answer_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    scores = rng.random((2000, 3)).astype(np.float32)
    clicked = rng.random(2000) < scores[:, 0] * scores[:, 1]
    standard = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    expected = LogisticRegression(tol=1e-8).fit(standard, clicked).decision_function(standard)
    np.testing.assert_allclose(
        paper_learners.fit_learner("lr", scores, clicked)(scores), expected, atol=1e-3
    )
    assert (
        np.corrcoef(paper_learners.fit_learner("svm", scores, clicked)(scores), expected)[0, 1]
        > 0.99
    )
    tree = DecisionTreeClassifier(
        criterion="entropy", max_depth=10, min_samples_leaf=5, random_state=0
    )
    ours = paper_learners.fit_learner("tree", scores, clicked, 0)
    np.testing.assert_array_equal(
        ours(scores), ours.logits[tree.fit(scores, clicked).apply(scores)]
    )


def test_the_svm_of_a_site_weights_no_class():
    rng = np.random.default_rng(0)
    scores = rng.random((2000, 3)).astype(np.float32)
    clicked = rng.random(2000) < 0.2 * scores[:, 0]
    standard = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    expected = LinearSVC(tol=1e-8).fit(standard, clicked).decision_function(standard)
    svm = paper_learners.fit_learner("svm", scores, clicked)
    np.testing.assert_allclose(svm(scores), expected, atol=1e-3)
