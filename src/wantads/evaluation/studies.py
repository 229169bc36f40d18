"""Runs the papers' training recipes and studies on the user's own files."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from wantads.core.errors import InputError
from wantads.core.files import PathLike
from wantads.core.remedies import Remedy
from wantads.evaluation.report import Report
from wantads.matching.match_options import MatchOptions
from wantads.matching.methods import BCCA
from wantads.python_api.matcher import Matcher
from wantads.python_api.site import Site
from wantads.reading.paper import svm_classifiers, training_sentences
from wantads.reading.paper.weak_labels import LabelledSentence
from wantads.tables.read_options import DateOrder, ReadOptions
from wantads.tables.table_sources import Source

if TYPE_CHECKING:
    from wantads.evaluation.clicks.study_data import OwnScorer

Sources = Source | Iterable[PathLike]


def label_intention(requests: Sources, encyclopedia: PathLike) -> list[LabelledSentence]:
    """Label sentences for intention without a human judge (the blogger paper's section 2.1).

    Args:
        requests: Posts that ask to buy something. Their sentences are labelled intentional.
        encyclopedia: Articles. Their sentences are labelled not intentional.

    Returns:
        The labelled sentences, which `fit_classifiers` takes.

    Raises:
        InputError: A source can't be read.

    Example:
        >>> sentences = wantads.label_intention("requests.csv", "articles/")
    """
    return training_sentences.from_requests(requests, encyclopedia)


def label_sentiment(
    reviews: Sources,
    *,
    pros: PathLike | None = None,
    cons: PathLike | None = None,
    baseline: bool = False,
) -> list[LabelledSentence]:
    """Label sentences of reviews by the words they share with pros and cons (section 2.2).

    Args:
        reviews: Tables with the columns body, pros and cons.
        pros: A file with one pro on each line, to add to the reviews' own.
        cons: The same for cons.
        baseline: Whether to label as the blogger paper's baseline does.

    Returns:
        The labelled sentences, which `fit_classifiers` takes.

    Raises:
        InputError: A source can't be read.

    Example:
        >>> sentences = wantads.label_sentiment("reviews.csv", pros="pros.txt", cons="cons.txt")
    """
    return training_sentences.from_reviews(reviews, pros, cons, baseline)


def fit_classifiers(
    sentences: Sources | list[LabelledSentence],
    out: PathLike,
    *,
    features: int = svm_classifiers.TOP_FEATURES,
) -> dict[str, int]:
    """Fit the blogger paper's SVMs for intention and sentiment, and save them.

    Args:
        sentences: Labelled sentences, in tables or from `label_intention` and `label_sentiment`.
        out: The folder to save them in, which matching takes as `classifiers`.
        features: How many unigrams to keep. 0 keeps them all.

    Returns:
        How many sentences each SVM was fitted on. One that had none keeps its shipped weights.

    Raises:
        InputError: The sentences can't be read or fitted, or `features` is negative.

    Example:
        >>> wantads.fit_classifiers("sentences.csv", "my-classifiers")
    """
    _check_features(features, least=0)
    labelled = training_sentences.labelled_sentences(sentences)
    classifiers, counts = svm_classifiers.fit_classifiers(labelled, features or None)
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
    """Measure how well intention and sentiment are read, as in the blogger paper's Tables 1 and 2.

    Args:
        sentences: Labelled sentences to test on.
        train: Labelled sentences on which to fit further SVMs for the comparison.
        classifiers: A folder from `fit_classifiers`, whose SVMs join the comparison.
        requests: With `encyclopedia`, adds the paper's own recipe, as in `label_intention`.
        encyclopedia: See `requests`.
        reviews: Adds the paper's own recipe and its baseline, as in `label_sentiment`.
        pros: See `reviews`.
        cons: See `reviews`.
        features: How many unigrams the fitted SVMs keep.

    Returns:
        The report.

    Raises:
        InputError: A source can't be read, or is given without the one that it needs.

    Example:
        >>> report = wantads.evaluate_reading("sentences.csv")
    """
    from wantads.evaluation import reading_study

    if (requests is None) != (encyclopedia is None):
        cause = "The paper's recipe for intention needs both requests and an encyclopedia."
        missing = "requests" if requests is None else "encyclopedia"
        raise InputError(cause, Remedy.GIVE_OPTION, option=missing)
    if reviews is None and (pros or cons):
        cause = "Pros and cons need reviews, whose sentences they label."
        raise InputError(cause, Remedy.GIVE_OPTION, option="reviews")
    _check_features(features, least=1)
    judged = training_sentences.labelled_sentences(sentences)
    fitted = {"shipped SVMs": svm_classifiers.shipped_classifiers()}
    if classifiers:
        fitted["your SVMs"] = svm_classifiers.load_classifiers(Path(classifiers))
    sets = {}
    if train is not None:
        sets["your training set"] = training_sentences.labelled_sentences(train)
    recipe = sets.setdefault("the paper's recipe", [])
    if requests is not None and encyclopedia is not None:
        recipe.extend(label_intention(requests, encyclopedia))
    if reviews is not None:
        recipe.extend(label_sentiment(reviews, pros=pros, cons=cons))
        sets["the paper's baseline"] = label_sentiment(reviews, pros=pros, cons=cons, baseline=True)
    return reading_study.evaluate_reading(judged, fitted, sets, features)


def evaluate_matching(
    folder: PathLike,
    *,
    ads: PathLike | None = None,
    top: int = 5,
    classifiers: PathLike | None = None,
    encyclopedia: PathLike | None = None,
    corpus: PathLike | None = None,
    allow_languages: Iterable[str] = (),
    encoder: PathLike | None = None,
) -> Report:
    """Measure matching as in the blogger paper's Table 3, with baselines and an ablation.

    Args:
        folder: A folder of pages, ads and judgments of which ads each page would welcome.
        ads: Another folder to take the ads and their topics from.
        top: How many ads of each page are measured.
        classifiers: A folder from `fit_classifiers`, for the paper's methods.
        encyclopedia: Articles from which the paper's methods expand terms.
        corpus: Texts in which the paper's methods count co-occurring terms.
        allow_languages: Languages whose pages get ads although no model reads them.
        encoder: A folder with the sentence encoder, in place of the downloaded one.

    Returns:
        The report.

    Raises:
        InputError: The folder can't be read, or an option is out of range.

    Example:
        >>> report = wantads.evaluate_matching("judged-pages/", top=3)
    """
    from wantads.evaluation import matching_study
    from wantads.evaluation.judged_pages import load_judgments

    options = MatchOptions(
        top=top,
        method=BCCA.name,
        allow_languages=allow_languages,
        classifiers=classifiers,
        encyclopedia=encyclopedia,
        corpus=corpus,
    )
    judgments = load_judgments(Path(folder), Path(ads) if ads else None)
    return matching_study.evaluate_matching(
        Matcher(judgments.ads_file, encoder=encoder).page_matcher, judgments, options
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
    """Run the click paper's study, and a test on later clicks.

    Args:
        source: A site, a folder of tables, or tables by name.
        views: A log of ads shown and whether they were clicked, to test click probabilities on.
        scorers: Your own scorers, by name. Each takes a Polars frame of the clicks that it may
            see (user, ad, time), and returns a function from a list of users and a list of ads
            to a matrix of scores.
        folds: The number of folds for cross-validation.
        top: How many ads of each member are measured.
        members: How many members are tested at most.
        seed: The seed of every random choice.
        columns: The logs' names for our columns, such as ``{"time": "Clicked at"}``.
        date_order: "dmy" or "mdy", for dates that could be either.
        encoder: A folder with the sentence encoder, in place of the downloaded one.

    Returns:
        The report.

    Raises:
        InputError: A table can't be read, or an option is out of range.

    Example:
        >>> report = wantads.evaluate_clicks({"clicks": "clicks.csv", "ads": "ads.csv"}, folds=5)
    """
    from wantads.evaluation.clicks import click_study, study_sources
    from wantads.evaluation.clicks.study_data import ClickData, StudyOptions

    options = StudyOptions(folds, top, members, seed, scorers or {})
    read_options = ReadOptions(columns or {}, date_order)
    if isinstance(source, Site | str | os.PathLike):
        storage = (source if isinstance(source, Site) else Site(source, encoder=encoder)).storage
        if storage.exists:
            data = study_sources.from_site(storage, views, read_options)
        else:
            data = study_sources.from_folder(storage.folder, views, read_options, encoder)
    else:  # a frame or a list of rows can only be the clicks
        tables = source if isinstance(source, Mapping) else {"clicks": source}
        data = study_sources.from_tables(tables, views, read_options, encoder)
    return click_study.evaluate_clicks(ClickData(**vars(data)), options)


def _check_features(features: int, least: int) -> None:
    if features < least:
        raise InputError(f"features is {features}. Give {least} or more.")
