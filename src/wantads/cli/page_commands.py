"""`read` and `match`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

from typer import Argument, Exit, Option

from wantads.cli import shared_options
from wantads.cli.output import columns, print_json, say, say_wrapped, warn
from wantads.core.errors import InputError
from wantads.matching.match_options import MatchArguments, MatchOptions, Method

if TYPE_CHECKING:
    from wantads.matching.candidates import Matches
    from wantads.reading.readings import Reading

Result = TypeVar("Result", "Reading", "Matches")
_PAGE_HELP = (
    "A text, Markdown or HTML file, a folder of them, a posts table, or - for standard input."
)


def read(
    pages: Annotated[list[str], Argument(metavar="PAGE...", help=_PAGE_HELP)],
    allow_language: shared_options.Languages = None,
    column: shared_options.Columns = None,
    method: Annotated[
        Literal["best", "bcca"],
        Option(help="bcca reads with the paper's SVMs.", rich_help_panel=shared_options.PAPER),
    ] = "best",
    classifiers: shared_options.Classifiers = None,
    as_json: shared_options.Json = False,
) -> None:
    """Show what each page's author wants, likes and has ruled out.

    Example: echo "I need a tent. No more hotels for me." | wantads read -
    """
    from wantads.reading.readers import stream_readings
    from wantads.tables.page_sources import checked_pages
    from wantads.tables.read_options import ReadOptions

    prepared = checked_pages(pages, ReadOptions(shared_options.column_names(column)))
    _print_all(
        stream_readings(prepared, allow_language or (), method, classifiers), _show_reading, as_json
    )


def match(
    pages: Annotated[list[str] | None, Argument(metavar="PAGE...", help=_PAGE_HELP)] = None,
    ads: Annotated[
        Path | None, Option(metavar="FILE", help="A table of ads, in place of a site's.")
    ] = None,
    site: shared_options.SiteFolder = None,
    post: Annotated[list[str] | None, Option(metavar="ID", help="One of the site's posts.")] = None,
    author: Annotated[
        str | None, Option(metavar="ID", help="The site's member who wrote the pages.")
    ] = None,
    top: Annotated[int, Option(help="The most ads for a page.")] = 5,
    profile: Annotated[
        str | None,
        Option(metavar="TEXT", help="The author's interests, for a post that offers nothing."),
    ] = None,
    allow_language: shared_options.Languages = None,
    column: shared_options.Columns = None,
    encoder: shared_options.Encoder = None,
    method: Annotated[
        Method, Option(help="The learned blend, or the paper's BCCA or PCA.")
    ] = "best",
    expand: Annotated[
        list[str] | None,
        Option(
            metavar="NAMES",
            help="Any of wordnet, encyclopedia and cooccurrence, or none. Default: all at hand.",
            rich_help_panel=shared_options.PAPER,
        ),
    ] = None,
    encyclopedia: shared_options.Encyclopedia = None,
    corpus: shared_options.Corpus = None,
    classifiers: shared_options.Classifiers = None,
    as_json: shared_options.Json = False,
) -> None:
    """Choose ads for each page, and say why.

    Example: wantads match --ads ads.csv post.html --top 3
    """
    how = MatchArguments(
        top=top,
        method=method,
        profile=profile,
        allow_languages=allow_language or (),
        classifiers=classifiers,
        expand=expand,
        encyclopedia=encyclopedia,
        corpus=corpus,
    )
    if not pages and not post:
        raise InputError("Name a page to match: a file, a folder, a table, - or --post ID.")
    if ads and (post or author):
        raise InputError("--post and --author are for a site's ads. Leave out --ads.")
    if ads:
        from wantads.python_api.matcher import Matcher
        from wantads.tables.page_sources import checked_pages

        checked, prepared = MatchOptions(**how), checked_pages(pages or ())
        matcher = Matcher(ads, columns=shared_options.column_names(column), encoder=encoder)
        results = matcher.engine.match(prepared, checked)
    elif site:
        from wantads.python_api.site import Site

        results = Site(site, encoder=encoder).stream(
            pages or (), posts=post or (), author=author, **how
        )
    else:
        raise InputError("Name the ads with --ads FILE, or a site with --site DIR.")
    _print_all(results, _show_matches, as_json)


def _print_all(results: Iterable[Result], show: Callable[[Result], None], as_json: bool) -> None:
    failed = False
    for result in results:
        if as_json:
            print_json(result.to_dict())
        elif not result.error:
            show(result)
        if result.error:
            warn(f"Error: {result.error}")
            failed = True
    if failed:
        raise Exit(2)


def _heading(result: Result) -> None:
    say(f"{result.id}  ({result.level}{', sensitive' * result.sensitive})")
    if result.note:
        say_wrapped(result.note, 2)


def _show_reading(reading: "Reading") -> None:
    _heading(reading)
    for sentence in reading.sentences:
        verdicts = ["intent"] * sentence.intent + ["sensitive"] * sentence.sensitive
        verdicts += [sentence.sentiment] * (sentence.sentiment != "neutral")
        verdicts += [f"{target.role}: {target.text}" for target in sentence.targets]
        say_wrapped(sentence.text, 2)
        if verdicts:
            say_wrapped(f"-> {'; '.join(verdicts)}", 6)
    say()


def _show_matches(matches: "Matches") -> None:
    _heading(matches)
    lines = columns(([f"{ad.score:.2f}", ad.id, ad.title] for ad in matches.ads), 2)
    for line, ad in zip(lines, matches.ads, strict=True):
        say(line)
        say_wrapped(ad.why, 8)
    say("" if matches.ads else "  No ad fits.\n")
