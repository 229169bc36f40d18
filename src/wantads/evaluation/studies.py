"""The papers' training recipes and experiments, on the user's own files."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from wantads.core.errors import InputError
from wantads.core.files import PathLike
from wantads.evaluation.report import Report
from wantads.matching.match_options import MatchOptions
from wantads.python_api.matcher import Matcher
from wantads.python_api.site import Site
from wantads.reading.paper import svm_classifiers, training_sentences
from wantads.reading.paper.weak_labels import Labelled
from wantads.tables.read_options import DateOrder, ReadOptions
from wantads.tables.table_sources import Source

if TYPE_CHECKING:
    from wantads.evaluation.clicks.study_data import OwnScorer

Sources = Source | Iterable[PathLike]


def label_intention(requests: Sources, encyclopedia: PathLike) -> list[Labelled]:
    """Sentences of request posts as intentional, and of articles as not (section 2.1)."""
    return training_sentences.from_requests(requests, encyclopedia)


def label_sentiment(
    reviews: Sources,
    *,
    pros: PathLike | None = None,
    cons: PathLike | None = None,
    baseline: bool = False,
) -> list[Labelled]:
    """Sentences of reviews, labelled by the words they share with pros and cons (section 2.2)."""
    return training_sentences.from_reviews(reviews, pros, cons, baseline)


def fit_classifiers(
    sentences: Sources | list[Labelled],
    out: PathLike,
    *,
    features: int = svm_classifiers.TOP_FEATURES,
) -> dict[str, int]:
    """Fit the paper's SVMs and save them in the folder `out`; 0 `features` keeps every unigram.

    Returns how many sentences each was fitted on. One with none keeps its shipped weights.
    """
    labelled = training_sentences.labelled_sentences(sentences)
    classifiers, counts = svm_classifiers.fit_classifiers(
        labelled, _checked(features, least=0) or None
    )
    classifiers.save(Path(out))
    return counts


def evaluate_reading(
    sentences: Sources,
    *,
    train: Sources | None = None,
    classifiers: PathLike | None = None,
    requests: Sources | None = None,
    encyclopedia: PathLike | None = None,
    reviews: Sources | None = None,
    pros: PathLike | None = None,
    cons: PathLike | None = None,
    features: int = svm_classifiers.TOP_FEATURES,
) -> Report:
    """The blogger paper's Tables 1 and 2. Raw text adds rows for the paper's own recipe."""
    from wantads.evaluation import reading_study

    if (requests is None) != (encyclopedia is None):
        raise InputError(
            "The paper's recipe for intention needs both --requests and --encyclopedia."
        )
    if reviews is None and (pros or cons):
        raise InputError("--pros and --cons need --reviews, whose sentences they label.")
    judged = training_sentences.labelled_sentences(sentences)
    fitted = {"shipped SVMs": svm_classifiers.shipped_classifiers()}
    if classifiers:
        fitted["your SVMs"] = svm_classifiers.load_classifiers(Path(classifiers))
    sets = (
        {} if train is None else {"your training set": training_sentences.labelled_sentences(train)}
    )
    recipe = (
        [] if requests is None or encyclopedia is None else label_intention(requests, encyclopedia)
    )
    if reviews is not None:
        recipe += label_sentiment(reviews, pros=pros, cons=cons)
    sets["the paper's recipe"] = recipe
    if reviews is not None:
        sets["the paper's baseline"] = label_sentiment(reviews, pros=pros, cons=cons, baseline=True)
    return reading_study.evaluate_reading(judged, fitted, sets, _checked(features, least=1))


def evaluate_matching(
    folder: PathLike,
    *,
    top: int = 5,
    classifiers: PathLike | None = None,
    encyclopedia: PathLike | None = None,
    corpus: PathLike | None = None,
    allow_languages: Iterable[str] = (),
    encoder: PathLike | None = None,
) -> Report:
    """The blogger paper's Table 3 on a folder of judged pages, with baselines and an ablation."""
    from wantads.evaluation import matching_study
    from wantads.evaluation.judged_pages import load_judgments

    options = MatchOptions(
        top, "bcca", None, allow_languages, classifiers, None, encyclopedia, corpus
    )
    judgments = load_judgments(Path(folder))
    return matching_study.evaluate_matching(
        Matcher(judgments.ads_file, encoder=encoder).engine, judgments, options
    )


def evaluate_clicks(
    source: PathLike | Site | Mapping[str, Source],
    *,
    views: Source | None = None,
    scorers: "Mapping[str, OwnScorer] | None" = None,
    folds: int = 10,
    top: int = 10,
    members: int = 2000,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    encoder: PathLike | None = None,
) -> Report:
    """The click paper's study and a test on later clicks, on a site, a folder or named tables.

    A scorer takes a Polars frame of the clicks that it may see (user, ad, time), and returns a
    function from a list of users and a list of ads to a matrix of scores.
    """
    from wantads.evaluation.clicks import click_study, study_sources
    from wantads.evaluation.clicks.study_data import ClickData, StudyOptions

    options = StudyOptions(folds, top, members, seed, scorers or {})
    reading = ReadOptions(columns or {}, date_order)
    if isinstance(source, Site | str | os.PathLike):
        storage = (source if isinstance(source, Site) else Site(source, encoder=encoder)).storage
        found = (
            study_sources.from_site(storage, views, reading)
            if storage.exists
            else study_sources.from_folder(storage.folder, views, reading, encoder)
        )
    else:  # a frame or a list of rows can only be the clicks
        tables = source if isinstance(source, Mapping) else {"clicks": source}
        found = study_sources.from_tables(tables, views, reading, encoder)
    return click_study.evaluate_clicks(ClickData(**vars(found)), options)


def _checked(features: int, least: int) -> int:
    if features < least:
        raise InputError(f"--features is {features}. Give {least} or more.")
    return features
