import numpy as np
import pytest
from scipy.stats import chi2_contingency

import wantads
from tests.reading.paper.example_sentences import NOKIA, SENTENCES
from wantads import InputError, ModelError, Page
from wantads.reading.paper import svm_classifiers
from wantads.text.part_of_speech import noun_phrases


def test_targets_are_noun_phrases():
    assert noun_phrases(NOKIA) == ["Nokia N95", "good cell phone", "several reasons"]
    assert noun_phrases("i need a used mountain bike and I love hiking") == [
        "used mountain bike",
        "hiking",
    ]


@pytest.mark.parametrize("table", [[[30, 5], [70, 195]], [[2, 9], [98, 191]]])
def test_chi_square_equals_scipys(table):
    (a, b), (c, d) = table
    one = np.ones(1)
    assert svm_classifiers.chi_square(a * one, b * one, a + c, b + d)[0] == pytest.approx(
        chi2_contingency(table, False)[0]
    )


def test_users_fit_their_own_classifiers(tmp_path):
    counts = wantads.fit_classifiers(SENTENCES, tmp_path / "svms", features=4)
    assert counts == {"intention": 32, "identification": 32, "classification": 16}
    assert "gimme" in list(svm_classifiers.load_classifiers(tmp_path / "svms").intention.unigrams)
    [reading] = wantads.read(
        Page("Gimme a yacht. The van is groovy."), method="bcca", classifiers=tmp_path / "svms"
    )
    assert [(s.intent, s.sentiment) for s in reading.sentences] == [
        (True, "neutral"),
        (False, "positive"),
    ]
    with pytest.raises(InputError, match="holds other files"):
        wantads.fit_classifiers(SENTENCES, tmp_path)
    with pytest.raises(ModelError, match="missing or damaged"):
        wantads.read(Page("Hi"), method="bcca", classifiers=tmp_path)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"text": "I need tea", "intent": True}], "has only intentional ones"),
        (
            [{"text": "Good", "sentiment": "+"}, {"text": "Tea", "sentiment": "0"}],
            "only positive ones",
        ),
        ([{"text": "Tea"}], "no labelled sentences"),
    ],
)
def test_one_class_or_none_is_an_error(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        wantads.fit_classifiers(rows, tmp_path / "svms")
