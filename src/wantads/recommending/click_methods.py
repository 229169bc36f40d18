"""The list of click methods. It has no heavy imports, because the help is built from it.

To add a method, give it a line here. Then write a filter's scores in `scorers/scorer_set.py`,
with its weight in `rankers/score_blend.py`, or a learner in `rankers/paper_learners.py`.
The commands, the checks of arguments and the study all follow this list.
"""

from typing import Literal, NamedTuple


class ClickMethodSpec(NamedTuple):
    """What the rest of the project needs to know about a click method.

    Attributes:
        name: What users type.
        title: What a report calls it in a sentence.
        kind: The default, or one of the click paper's three kinds. The fundamental and the
            boosted methods are the filters. The learners learn from the filters' scores.
        needs_text: Whether it has nothing to work on when the ads have no text.
        needs_visits: Whether it has nothing to work on without visits or friendships.
        k_option: The field of `TrainOptions` that says how many neighbours vote, if any do.
        filled_by: For a boosted filter, the filter whose scores fill the gaps between clicks.
    """

    name: str
    title: str
    kind: Literal["default", "fundamental", "boosted", "learning-based"]
    needs_text: bool = False
    needs_visits: bool = False
    k_option: str = ""
    filled_by: str = ""


BEST = "best"
_SPECS = (
    ClickMethodSpec(BEST, "the default", "default"),
    ClickMethodSpec("cbf", "CBF", "fundamental", needs_text=True),
    ClickMethodSpec("cf", "CF", "fundamental", k_option="cf_k"),
    ClickMethodSpec("sf", "SF", "fundamental", needs_visits=True, k_option="sf_k"),
    ClickMethodSpec(
        "cbcf", "CBCF", "boosted", needs_text=True, k_option="boosted_k", filled_by="cbf"
    ),
    ClickMethodSpec(
        "sfcf", "SFCF", "boosted", needs_visits=True, k_option="boosted_k", filled_by="sf"
    ),
    ClickMethodSpec("lr", "logistic regression", "learning-based"),
    ClickMethodSpec("svm", "the SVM", "learning-based"),
    ClickMethodSpec("tree", "the decision tree", "learning-based"),
    ClickMethodSpec("bayes-net", "the Bayesian network", "learning-based"),
)
CLICK_METHODS = {spec.name: spec for spec in _SPECS}


def methods_of_kind(*kinds: str) -> tuple[str, ...]:
    """Return the names of the methods that are of one of `kinds`, in the list's order."""
    return tuple(spec.name for spec in _SPECS if spec.kind in kinds)


FILTERS = methods_of_kind("fundamental", "boosted")
LEARNERS = methods_of_kind("learning-based")
TEXT_FILTERS = tuple(spec.name for spec in _SPECS if spec.needs_text)
VISIT_FILTERS = tuple(spec.name for spec in _SPECS if spec.needs_visits)


def join_titles(names: tuple[str, ...]) -> str:
    """Return the titles of the methods in `names` as a phrase, such as "SF and SFCF"."""
    return " and ".join(CLICK_METHODS[name].title for name in names)
