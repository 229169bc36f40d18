"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from wantads.core.errors import InputError
from wantads.tables.read_options import DateOrder

PAPER = "The paper's methods"
Json = Annotated[bool, Option("--json", help="Print JSON Lines, and nothing else.")]
SiteFolder = Annotated[
    Path | None, Option("--site", envvar="WANTADS_SITE", metavar="DIR", help="The site's folder.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler to spread the work over.")
]
Host = Annotated[str, Option(help="The address to listen on.")]
Port = Annotated[int, Option(help="The port to listen on.")]
FirstDay = Annotated[str | None, Option("--from", metavar="DAY", help="Such as 2026-03-01.")]
LastDay = Annotated[str | None, Option("--to", metavar="DAY", help="The last day, included.")]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="OURS=THEIRS",
        help="Take one of our columns from this one of the file's.",
    ),
]
DateOrderOption = Annotated[
    DateOrder | None, Option(help="Whether 01/02/2026 has the day or the month first.")
]
Languages = Annotated[
    list[str] | None,
    Option(
        "--allow-language",
        metavar="CODE",
        help="Show ads on pages in this language, such as zh, although the guard can't read them.",
    ),
]
Encoder = Annotated[
    Path | None,
    Option(
        envvar="WANTADS_ENCODER",
        metavar="DIR",
        help="A folder with the encoder, in place of its download.",
    ),
]
Classifiers = Annotated[
    Path | None, Option(metavar="DIR", help="SVMs from fit-classifiers.", rich_help_panel=PAPER)
]
Encyclopedia = Annotated[
    Path | None,
    Option(
        help="Articles: a Wikipedia dump, a table with title and text, or a folder.",
        rich_help_panel=PAPER,
    ),
]
Corpus = Annotated[
    Path | None,
    Option(
        help="Posts to count co-occurrence in. By default the ads, and a site's posts.",
        rich_help_panel=PAPER,
    ),
]


def column_names(pairs: list[str] | None) -> dict[str, str]:
    names = {}
    for pair in pairs or ():
        ours, _, theirs = pair.partition("=")
        if not ours or not theirs:
            raise InputError(f"--column {pair}: write it as OURS=THEIRS, such as title=Headline.")
        names[ours.strip().lower()] = theirs
    return names
