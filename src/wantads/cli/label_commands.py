"""The commands that train the blogger paper's SVMs: `label` and `fit-classifiers`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from wantads.cli.output import print_json, print_table
from wantads.cli.shared_options import Json
from wantads.core.files import refuse_overwriting

if TYPE_CHECKING:
    from wantads.reading.paper.weak_labels import LabelledSentence

label = Typer(name="label", help="Label raw text's sentences, as the blogger paper does.")
Out = Annotated[Path, Option(metavar="FILE", help="Where to write the sentences, as any table.")]
Pros = Annotated[Path | None, Option(metavar="FILE", help="Pros for every review, one a line.")]
Cons = Annotated[Path | None, Option(metavar="FILE", help="Cons for every review, one a line.")]
Features = Annotated[int, Option(metavar="K", help="The unigrams that chi-square keeps; 0 is all.")]
REQUESTS_HELP = "Posts that ask for something: tables, files or folders."
REVIEWS_HELP = "Tables with the columns pros, cons and body."
SENTENCES_HELP = "Tables with the column text, and intent or sentiment."


@label.command("intention")
def label_intention(
    requests: Annotated[list[Path], Argument(help=REQUESTS_HELP)],
    encyclopedia: Annotated[
        Path, Option(metavar="PATH", help="A Wikipedia dump, a table of articles, or a folder.")
    ],
    out: Out,
    as_json: Json = False,
) -> None:
    """Label requests' sentences as intentional, and an encyclopedia's as not.

    Example: wantads label intention wanted.csv --encyclopedia articles/ --out intention.csv
    """
    from wantads.evaluation import studies

    refuse_overwriting(out, *requests, encyclopedia)
    _write_sentences(studies.label_intention(requests, encyclopedia), "intent", out, as_json)


@label.command("sentiment")
def label_sentiment(
    reviews: Annotated[list[Path], Argument(help=REVIEWS_HELP)],
    out: Out,
    pros: Pros = None,
    cons: Cons = None,
    baseline: Annotated[
        bool, Option("--baseline", help="Label by whole pro and con phrases.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Label reviews' sentences by the adjectives and adverbs they share with pros and cons.

    Example: wantads label sentiment reviews.csv --out sentiment.csv
    """
    from wantads.evaluation import studies

    refuse_overwriting(out, *reviews, pros, cons)
    labelled = studies.label_sentiment(reviews, pros=pros, cons=cons, baseline=baseline)
    _write_sentences(labelled, "sentiment", out, as_json)


def _write_sentences(
    sentences: "list[LabelledSentence]", column: str, out: Path, as_json: bool
) -> None:
    import polars as pl

    from wantads.tables.table_writer import write_table

    texts = [sentence.text for sentence in sentences]
    labels = [getattr(sentence, column) for sentence in sentences]
    write_table(pl.DataFrame({"text": texts, column: labels}), out)
    counts = Counter(str(value).lower() for value in labels)
    if as_json:
        print_json({"written": len(sentences), column: counts})
    else:
        print_table([(column, "sentences"), *counts.items()])


def fit_classifiers(
    sentences: Annotated[list[Path], Argument(help=SENTENCES_HELP)],
    out: Annotated[Path, Option(metavar="DIR", help="Where to save them, for --classifiers.")],
    features: Features = 10_000,
    as_json: Json = False,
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
        print_table([("classifier", "sentences"), *shown])
