"""`label`, `fit-classifiers` and `evaluate`."""

import os
import runpy
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from wantads.cli import shared_options
from wantads.cli.output import print_json, say, say_table, say_wrapped, warn
from wantads.core.errors import InputError
from wantads.core.files import refuse_overwriting

if TYPE_CHECKING:
    from wantads.evaluation.report import Report
    from wantads.reading.paper.weak_labels import Labelled

Out = Annotated[Path, Option(metavar="FILE", help="Where to write the sentences, as any table.")]
Html = Annotated[Path | None, Option(metavar="FILE", help="Also write a report with plots.")]
Pros = Annotated[Path | None, Option(help="More pros, one a line, that count for every review.")]
Cons = Annotated[Path | None, Option(help="More cons, one a line.")]
Features = Annotated[int, Option(metavar="K", help="How many unigrams chi-square keeps.")]
_REQUESTS = "Posts that ask for something: tables, files or folders."
_REVIEWS = "Tables with the columns pros, cons and body."
_SENTENCES = "Tables with the column text, and intent or sentiment."


def label_intention(
    requests: Annotated[list[Path], Argument(help=_REQUESTS)],
    encyclopedia: Annotated[
        Path, Option(help="A Wikipedia dump, a table of articles, or a folder.")
    ],
    out: Out,
    as_json: shared_options.Json = False,
) -> None:
    """Label requests' sentences as intentional, and an encyclopedia's as not.

    Example: wantads label intention wanted.csv --encyclopedia articles/ --out intention.csv
    """
    from wantads.evaluation import studies

    refuse_overwriting(out, *requests, encyclopedia)
    _write(studies.label_intention(requests, encyclopedia), "intent", out, as_json)


def label_sentiment(
    reviews: Annotated[list[Path], Argument(help=_REVIEWS)],
    out: Out,
    pros: Pros = None,
    cons: Cons = None,
    baseline: Annotated[
        bool, Option("--baseline", help="Label by whole pro and con phrases.")
    ] = False,
    as_json: shared_options.Json = False,
) -> None:
    """Label reviews' sentences by the adjectives and adverbs they share with pros and cons.

    Example: wantads label sentiment reviews.csv --out sentiment.csv
    """
    from wantads.evaluation import studies

    refuse_overwriting(out, *reviews, pros, cons)
    labelled = studies.label_sentiment(reviews, pros=pros, cons=cons, baseline=baseline)
    _write(labelled, "sentiment", out, as_json)


def _write(sentences: "list[Labelled]", label: str, out: Path, as_json: bool) -> None:
    import polars as pl

    from wantads.tables.table_writer import write_table

    labels = [getattr(sentence, label) for sentence in sentences]
    write_table(
        pl.DataFrame({"text": [sentence.text for sentence in sentences], label: labels}), out
    )
    counts = Counter(str(each).lower() for each in labels)
    if as_json:
        print_json({"written": len(sentences), label: counts})
    else:
        say_table([(label, "sentences"), *counts.items()])


def fit_classifiers(
    sentences: Annotated[list[Path], Argument(help=_SENTENCES)],
    out: Annotated[Path, Option(metavar="DIR", help="Where to save them, for --classifiers.")],
    features: Annotated[
        int, Option(metavar="K", help="How many unigrams chi-square keeps; 0 for all.")
    ] = 10_000,
    as_json: shared_options.Json = False,
) -> None:
    """Fit the blogger paper's three SVMs on your own sentences.

    Example: wantads fit-classifiers intention.csv sentiment.csv --out svms
    """
    from wantads.evaluation import studies

    counts = studies.fit_classifiers(sentences, out, features=features)
    if as_json:
        print_json(counts)
    else:
        shown = ((name, count or "none: the shipped one is kept") for name, count in counts.items())
        say_table([("classifier", "sentences"), *shown])


def evaluate_reading(
    sentences: Annotated[Path, Argument(metavar="FILE", help=_SENTENCES)],
    train: Annotated[
        list[Path] | None, Option(help="Labelled sentences to fit further SVMs on.")
    ] = None,
    classifiers: shared_options.Classifiers = None,
    requests: Annotated[list[Path] | None, Option(help=_REQUESTS)] = None,
    encyclopedia: shared_options.Encyclopedia = None,
    reviews: Annotated[list[Path] | None, Option(help=_REVIEWS)] = None,
    pros: Pros = None,
    cons: Cons = None,
    features: Features = 10_000,
    html: Html = None,
    as_json: shared_options.Json = False,
) -> None:
    """Precision, recall and F of each reader (the blogger paper's Tables 1 and 2).

    Example: wantads evaluate reading sentences.csv --html reading.html
    """
    from wantads.evaluation import studies

    report = studies.evaluate_reading(
        sentences,
        train=train,
        classifiers=classifiers,
        requests=requests,
        encyclopedia=encyclopedia,
        reviews=reviews,
        pros=pros,
        cons=cons,
        features=features,
    )
    show_report(report, html, as_json)


def evaluate_matching(
    folder: Annotated[Path, Argument(help="Holds a table of ads and one of judged pages.")],
    top: Annotated[int, Option(help="The ads judged on each page.")] = 5,
    classifiers: shared_options.Classifiers = None,
    encyclopedia: shared_options.Encyclopedia = None,
    corpus: shared_options.Corpus = None,
    allow_language: shared_options.Languages = None,
    encoder: shared_options.Encoder = None,
    html: Html = None,
    as_json: shared_options.Json = False,
) -> None:
    """Compare the default, BCCA, PCA, BM25 and a plain encoder (the blogger paper's Table 3).

    Example: wantads evaluate matching judged/ --html matching.html
    """
    from wantads.evaluation import studies

    report = studies.evaluate_matching(
        folder,
        top=top,
        classifiers=classifiers,
        encyclopedia=encyclopedia,
        corpus=corpus,
        allow_languages=allow_language or (),
        encoder=encoder,
    )
    show_report(report, html, as_json)


def evaluate_clicks(
    folder: Annotated[
        Path | None,
        Argument(help="A site, or a folder with tables such as clicks.csv and ads.csv."),
    ] = None,
    site: shared_options.SiteFolder = None,
    views: Annotated[
        Path | None, Option(metavar="FILE", help="Impressions, with the columns ad and clicked.")
    ] = None,
    scorer: Annotated[
        list[str] | None, Option(metavar="FILE.py:NAME", help="A scorer of your own, as a row.")
    ] = None,
    folds: Annotated[int, Option(help="Of members.")] = 10,
    top: Annotated[int, Option(help="The length of the lists that later clicks test.")] = 10,
    members: Annotated[int, Option(help="The most members that the folds test.")] = 2000,
    seed: int = 0,
    column: shared_options.Columns = None,
    date_order: shared_options.DateOrderOption = None,
    scheduler: shared_options.Scheduler = None,
    encoder: shared_options.Encoder = None,
    html: Html = None,
    as_json: shared_options.Json = False,
) -> None:
    """Which method predicts your clicks, and is the difference real? (The click paper's study.)

    Example: wantads evaluate clicks logs/ --html clicks.html
    """
    import wantads

    if not (source := folder or site):
        raise InputError("Name a folder of tables, or a site with --site DIR.")
    own = dict(map(_scorer_named, scorer or ()))
    if html:
        from wantads.evaluation.plots import check_plots

        check_plots(html)
    with wantads.cluster(scheduler):
        report = wantads.evaluate_clicks(
            source,
            views=views,
            scorers=own,
            folds=folds,
            top=top,
            members=members,
            seed=seed,
            columns=shared_options.column_names(column),
            date_order=date_order,
            encoder=encoder,
        )
    show_report(report, html, as_json)


def _scorer_named(place: str) -> tuple[str, Any]:
    file, _, name = place.rpartition(":")
    if not file.endswith(".py") or not os.path.isfile(file):
        raise InputError(f"--scorer {place}: name a file and a function in it, like mine.py:fit.")
    from wantads.evaluation.clicks.study_data import blamed_on

    with blamed_on(name):
        found = runpy.run_path(file).get(name)
    if not callable(found):
        raise InputError(f"{file} has no function {name!r}.")
    return name, found


def show_report(report: "Report", html: Path | None, as_json: bool) -> None:
    for line in report.skipped:
        warn(line)
    if as_json:
        for row in report.rows:
            print_json(row)
        for line in report.verdict:
            warn(line)
    else:
        for section in report.sections:
            say(section.title)
            say_wrapped(section.note, 0)
            say_table([section.header, *section.cells], 2)
            say()
        for line in report.verdict:
            say_wrapped(line, 0)
    if html:
        report.to_html(html)
