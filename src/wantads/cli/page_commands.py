"""The commands that take pages: `read` and `match`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Exit, Option

from wantads.cli.output import print_json, print_line, print_wrapped, table_lines, warn
from wantads.cli.shared_options import (
    Classifiers,
    Columns,
    Corpus,
    Encoder,
    Encyclopedia,
    Json,
    Languages,
    SiteFolder,
    column_names,
    open_site,
    paper_option,
)
from wantads.core.errors import InputError
from wantads.matching.match_options import MatchArguments
from wantads.matching.methods import BCCA, DEFAULT, METHODS

if TYPE_CHECKING:
    from wantads.matching.candidates import Matches
    from wantads.reading.readings import Reading

Result = TypeVar("Result", "Reading", "Matches")
_PAGE_HELP = (
    "A text, Markdown or HTML file, a folder of them, a posts table, or - for standard input."
)


def read(
    pages: Annotated[list[str], Argument(metavar="PAGE", help=_PAGE_HELP)],
    allow_language: Languages = None,
    column: Columns = None,
    method: Annotated[
        str, paper_option(metavar="NAME", help=f"{BCCA.name} reads with the paper's SVMs.")
    ] = DEFAULT.name,
    classifiers: Classifiers = None,
    encoder: Encoder = None,
    as_json: Json = False,
) -> None:
    """Show what each page's author wants, likes and has ruled out.

    Example: echo "I need a tent. No more hotels for me." | wantads read -
    """
    from wantads.reading.readers import stream_readings
    from wantads.tables.page_sources import checked_pages
    from wantads.tables.read_options import ReadOptions
    from wantads.text.encoder import shared_encoder

    checked = checked_pages(pages, ReadOptions(column_names(column)))
    readings = stream_readings(
        checked, shared_encoder(encoder), allow_language or (), method, classifiers
    )
    _print_results(readings, _print_reading, as_json)


def match(
    pages: Annotated[list[str] | None, Argument(metavar="PAGE", help=_PAGE_HELP)] = None,
    ads: Annotated[
        Path | None, Option(metavar="FILE", help="A table of ads, in place of a site's.")
    ] = None,
    site: SiteFolder = None,
    post: Annotated[list[str] | None, Option(metavar="ID", help="One of the site's posts.")] = None,
    author: Annotated[
        str | None, Option(metavar="ID", help="The site's member who wrote the pages.")
    ] = None,
    top: Annotated[int, Option(help="The most ads to show for a page.")] = 5,
    profile: Annotated[
        str | None,
        Option(metavar="TEXT", help="The author's interests, for a post that offers nothing."),
    ] = None,
    allow_language: Languages = None,
    column: Columns = None,
    encoder: Encoder = None,
    method: Annotated[
        str, Option(metavar="NAME", help=f"One of {', '.join(METHODS)}.")
    ] = DEFAULT.name,
    expand: Annotated[
        list[str] | None,
        paper_option(
            metavar="NAMES",
            help="Any of wordnet, encyclopedia and cooccurrence, or none. Default: all at hand.",
        ),
    ] = None,
    encyclopedia: Encyclopedia = None,
    corpus: Corpus = None,
    classifiers: Classifiers = None,
    as_json: Json = False,
) -> None:
    """Choose ads for each page, and say why.

    Example: wantads match --ads ads.csv post.html --top 3
    """
    options = MatchArguments(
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
        from wantads.python_api.matcher import stream_matches

        results = stream_matches(ads, pages or (), column_names(column), encoder, options)
    elif site:
        opened = open_site(site, encoder)
        results = opened.stream(pages or (), posts=post or (), author=author, **options)
    else:
        raise InputError("Name the ads with --ads FILE, or a site with --site DIR.")
    _print_results(results, _print_matches, as_json)


def _print_results(
    results: Iterable[Result], print_details: Callable[[Result], None], as_json: bool
) -> None:
    """Print every result, and then exit with status 2 if any page had an error."""
    failed = False
    for result in results:
        if as_json:
            print_json(result.to_dict())
        elif not result.error:
            level = f"{result.level}, sensitive" if result.sensitive else result.level
            if result.classes:
                level += f": {', '.join(result.classes)}"
            print_line(f"{result.id}  ({level})")
            if result.note:
                print_wrapped(result.note, 2)
            print_details(result)
        if result.error:
            warn(result.error, prefix="Error: ")
            failed = True
    if failed:
        raise Exit(2)


def _print_reading(reading: "Reading") -> None:
    for ground in reading.grounds:
        print_wrapped(f'Held back for: "{ground}"', 2)
    for sentence in reading.sentences:
        verdicts = [name for name in ("intent", "sensitive") if getattr(sentence, name)]
        if sentence.sentiment != "neutral":
            verdicts.append(sentence.sentiment)
        verdicts += [f"{target.role}: {target.text}" for target in sentence.targets]
        print_wrapped(sentence.text, 2)
        if verdicts:
            print_wrapped(f"-> {'; '.join(verdicts)}", 6)
    print_line()


def _print_matches(matches: "Matches") -> None:
    lines = table_lines((f"{ad.score:.2f}", ad.id, ad.title) for ad in matches.ads)
    for line, ad in zip(lines, matches.ads, strict=True):
        print_line(line, 2)
        print_wrapped(ad.why, 8)
    print_line("" if matches.ads else "  No ad fits.\n")
