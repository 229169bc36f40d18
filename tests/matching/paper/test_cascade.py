from tests.reading.paper.example_sentences import FACT, LAPTOP, NOKIA
from wantads import Page
from wantads.matching.paper.cascade import cascade
from wantads.matching.profiles import stated_profile
from wantads.reading.paper import svm_classifiers


def test_the_cascade():
    def found(*sentences, profile="jazz"):
        level, targets = cascade(
            sentences, stated_profile(profile), svm_classifiers.shipped_classifiers()
        )
        return level, targets and targets[0][0]

    assert found(NOKIA, LAPTOP) == ("intention", "new laptop")
    assert found(FACT, NOKIA) == ("sentiment", "Nokia N95")
    assert found(FACT, "I hate this awful printer.") == ("profile", "jazz")
    assert found(FACT, profile="") == ("page", [])


def test_bcca_follows_the_want_where_pca_follows_the_page(matcher):
    story = "He said the hotel rooms were cold, and she told him the hotel breakfast was over."
    assert not svm_classifiers.shipped_classifiers().intention(story)
    page = Page(f"{story} {LAPTOP}.")
    first = {m: matcher.match(page, method=m)[0].ads[0] for m in ("bcca", "pca")}
    assert (first["bcca"].id, first["bcca"].target, first["pca"].id) == (
        "laptop",
        "new laptop",
        "hotel",
    )
