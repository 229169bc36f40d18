"""The `evaluate` commands, which run the papers' experiments on files."""

import os
import runpy
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from wantads.cli.label_commands import (
    REQUESTS_HELP,
    REVIEWS_HELP,
    SENTENCES_HELP,
    Cons,
    Features,
    Pros,
)
from wantads.cli.output import print_report
from wantads.cli.shared_options import (
    Classifiers,
    Columns,
    Corpus,
    DateOrderOption,
    Encoder,
    Encyclopedia,
    Html,
    Json,
    Languages,
    Scheduler,
    SiteFolder,
    column_names,
)
from wantads.core.errors import InputError
from wantads.core.parallel import cluster

evaluate = Typer(name="evaluate", help="Run the papers' experiments on your own data.")


@evaluate.command("reading")
def evaluate_reading(
    sentences: Annotated[Path, Argument(metavar="FILE", help=SENTENCES_HELP)],
    train: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Labelled sentences to fit further SVMs on.")
    ] = None,
    classifiers: Classifiers = None,
    requests: Annotated[list[Path] | None, Option(metavar="PATH", help=REQUESTS_HELP)] = None,
    encyclopedia: Encyclopedia = None,
    reviews: Annotated[list[Path] | None, Option(metavar="PATH", help=REVIEWS_HELP)] = None,
    pros: Pros = None,
    cons: Cons = None,
    features: Features = 10_000,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Show each reader's precision, recall and F (the blogger paper's Tables 1 and 2).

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
    print_report(report, html, as_json)


@evaluate.command("matching")
def evaluate_matching(
    folder: Annotated[Path, Argument(help="A folder with tables of ads and of judged pages.")],
    ads: Annotated[
        Path | None, Option(metavar="DIR", help="Another folder with the ads and their topics.")
    ] = None,
    top: Annotated[int, Option(help="The ads judged on each page.")] = 5,
    classifiers: Classifiers = None,
    encyclopedia: Encyclopedia = None,
    corpus: Corpus = None,
    allow_language: Languages = None,
    encoder: Encoder = None,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Compare the default, BCCA, PCA, BM25 and a plain encoder (the blogger paper's Table 3).

    Example: wantads evaluate matching judged/ --html matching.html
    """
    from wantads.evaluation import studies

    report = studies.evaluate_matching(
        folder,
        ads=ads,
        top=top,
        classifiers=classifiers,
        encyclopedia=encyclopedia,
        corpus=corpus,
        allow_languages=allow_language or (),
        encoder=encoder,
    )
    print_report(report, html, as_json)


@evaluate.command("clicks")
def evaluate_clicks(
    folder: Annotated[
        Path | None,
        Argument(help="A site, or a folder with tables such as clicks.csv and ads.csv."),
    ] = None,
    site: SiteFolder = None,
    views: Annotated[
        Path | None, Option(metavar="FILE", help="Impressions, with the columns ad and clicked.")
    ] = None,
    scorer: Annotated[
        list[str] | None, Option(metavar="FILE.py:NAME", help="A scorer of your own, as a row.")
    ] = None,
    folds: Annotated[int, Option(help="How many folds to split the members into.")] = 10,
    top: Annotated[int, Option(help="The length of the lists that later clicks test.")] = 10,
    members: Annotated[int, Option(help="The most members that the folds test.")] = 2000,
    seed: Annotated[int, Option(help="The same data and seed give the same report.")] = 0,
    column: Columns = None,
    date_order: DateOrderOption = None,
    scheduler: Scheduler = None,
    encoder: Encoder = None,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Test which method predicts your clicks best (the click paper's study).

    Example: wantads evaluate clicks logs/ --html clicks.html
    """
    from wantads.evaluation import studies

    source = folder or site
    if not source:
        raise InputError("Name a folder of tables, or a site with --site DIR.")
    scorers = dict(map(_load_scorer, scorer or ()))
    if html:
        from wantads.evaluation.plots import check_plots

        check_plots(html)
    with cluster(scheduler):
        report = studies.evaluate_clicks(
            source,
            views=views,
            scorers=scorers,
            folds=folds,
            top=top,
            members=members,
            seed=seed,
            columns=column_names(column),
            date_order=date_order,
            encoder=encoder,
        )
    print_report(report, html, as_json)


def _load_scorer(reference: str) -> tuple[str, Any]:
    file, _, name = reference.rpartition(":")
    if not file.endswith(".py") or not os.path.isfile(file):
        raise InputError(f"--scorer {reference}: name a file and its function, like mine.py:fit.")
    from wantads.evaluation.clicks.study_data import blamed_on

    with blamed_on(name):
        function = runpy.run_path(file).get(name)
    if not callable(function):
        raise InputError(f"{file} has no function {name!r}.")
    return name, function
