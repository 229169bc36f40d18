"""Builds each expansion's table once, and reloads it afterwards."""

from collections.abc import Iterator
from pathlib import Path

from wantads.core.errors import InputError
from wantads.core.parallel import progress
from wantads.matching.match_options import MatchOptions
from wantads.matching.methods import Resources
from wantads.matching.paper.term_expansion import (
    Thesaurus,
    cooccurring_terms,
    leading_terms,
    wordnet_synonyms,
)
from wantads.tables.formats.encyclopedias import Article, read_articles
from wantads.tables.page_sources import texts_in


def thesauri_for(options: MatchOptions, resources: Resources) -> list[Thesaurus]:
    found = []
    if "wordnet" in options.expansions:
        found.append(resources.cached(Thesaurus, "wordnet", wordnet_synonyms))
    if options.encyclopedia and "encyclopedia" in options.expansions:
        path = Path(options.encyclopedia)
        key = f"encyclopedia {_stamp(path)}"
        found.append(resources.cached(Thesaurus, key, lambda: leading_terms(_articles(path))))
    if "cooccurrence" in options.expansions:
        key, texts = resources.corpus
        if options.corpus:
            corpus = Path(options.corpus)
            key, texts = _stamp(corpus), lambda: texts_in([corpus])
        found.append(
            resources.cached(Thesaurus, f"corpus {key}", lambda: cooccurring_terms(texts()))
        )
    return found


def _articles(path: Path) -> Iterator[Article]:
    empty = True
    with progress("Reading articles", None) as advance:
        for article in read_articles(path):
            empty = False
            advance(1)
            yield article
    if empty:
        raise InputError(f"{path} holds no articles.")


def _stamp(path: Path) -> str:
    """Names, sizes and times: a whole Wikipedia dump is too large to hash on every run."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    return " ".join(f"{f.resolve()} {f.stat().st_size} {f.stat().st_mtime_ns}" for f in files)
