"""wantads: a self-hosted, cookie-free ad engine that reads what a post's author wants.

Names load on first use, so that importing the package, or asking for help, costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wantads.foundation.errors import InputError, ModelError, WantadsError
from wantads.foundation.version import __version__

if TYPE_CHECKING:
    from wantads.api import Matcher, match, read
    from wantads.engine.click_model import Training
    from wantads.engine.recommending import Recommendations, RecommendedAd
    from wantads.evaluation.report import Report
    from wantads.experiments import (
        evaluate_clicks,
        evaluate_matching,
        evaluate_reading,
        fit_classifiers,
        label_intention,
        label_sentiment,
    )
    from wantads.foundation.parallel import cluster
    from wantads.matching.choices import MatchedAd, Matches
    from wantads.reading.results import Reading, Sentence, Target
    from wantads.serving.messages import Decision, ServedAd
    from wantads.site import Site, train
    from wantads.sites.importing import Imported
    from wantads.sites.recommending import Recommender
    from wantads.sites.reports import ReportRow
    from wantads.sites.status import Status
    from wantads.tables.pages import Page
    from wantads.trials.experiment import Experiment
    from wantads.trials.judging import Judging

_MODULES = {
    "api": "Matcher match read",
    "evaluation.report": "Report",
    "experiments": "evaluate_clicks evaluate_matching evaluate_reading fit_classifiers "
    "label_intention label_sentiment",
    "foundation.parallel": "cluster",
    "matching.choices": "MatchedAd Matches",
    "reading.results": "Reading Sentence Target",
    "serving.messages": "Decision ServedAd",
    "sites.reports": "ReportRow",
    "site": "Site train",
    "engine.click_model": "Training",
    "engine.recommending": "Recommendations RecommendedAd",
    "sites.importing": "Imported",
    "sites.recommending": "Recommender",
    "sites.status": "Status",
    "tables.pages": "Page",
    "trials.experiment": "Experiment",
    "trials.judging": "Judging",
}
__all__ = [
    "Decision",
    "Experiment",
    "Imported",
    "InputError",
    "Judging",
    "MatchedAd",
    "Matcher",
    "Matches",
    "ModelError",
    "Page",
    "Reading",
    "Recommendations",
    "RecommendedAd",
    "Recommender",
    "Report",
    "ReportRow",
    "Sentence",
    "ServedAd",
    "Site",
    "Status",
    "Target",
    "Training",
    "WantadsError",
    "__version__",
    "cluster",
    "evaluate_clicks",
    "evaluate_matching",
    "evaluate_reading",
    "fit_classifiers",
    "label_intention",
    "label_sentiment",
    "match",
    "read",
    "train",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names.split():
                return getattr(import_module(f"wantads.{module}"), name)
        raise AttributeError(f"module 'wantads' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
