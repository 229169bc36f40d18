"""What the study's rows are called: in tables, and in sentences."""

from wantads.recommending.training_options import FILTERS

NEVER, POPULAR, BEST = "never click", "popular", "best"
OTHERS = ("als", "ease")
_IN_WORDS = {name: name.upper() for name in (*FILTERS, *OTHERS)} | {
    BEST: "the default",
    POPULAR: "popularity",
    NEVER: "never predicting a click",
    "lr": "logistic regression",
    "svm": "the SVM",
    "tree": "the decision tree",
    "bayes-net": "the Bayesian network",
}
BUILT_IN = frozenset(_IN_WORDS)


def named(method: str) -> str:
    return _IN_WORDS.get(method, f"your scorer {method}")


def opening(method: str) -> str:
    return named(method)[0].upper() + named(method)[1:]
