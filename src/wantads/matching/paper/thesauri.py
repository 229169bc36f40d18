"""Builds each expansion's table once, and reloads it afterwards."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from wantads.core.errors import InputError
from wantads.core.parallel import progress
from wantads.matching.paper.paper_options import PaperOptions
from wantads.matching.paper.term_expansion import (
    Thesaurus,
    cooccurring_terms,
    leading_terms,
    wordnet_synonyms,
)
from wantads.matching.ranker import Resources
from wantads.tables.encyclopedias import Article, read_articles
from wantads.tables.page_sources import texts_in


def load_thesauri(options: PaperOptions, resources: Resources) -> list[Thesaurus]:
    """Return a table of related terms for each of the `options`' expansions."""
    expansions = options.expansions()
    cached = partial(resources.cached, Thesaurus)
    thesauri = []
    if "wordnet" in expansions:
        thesauri.append(cached("wordnet", wordnet_synonyms))
    if "encyclopedia" in expansions and options.encyclopedia:
        path = Path(options.encyclopedia)
        key = f"encyclopedia {_fingerprint(path)}"
        thesauri.append(cached(key, lambda: leading_terms(_articles(path))))
    if "cooccurrence" in expansions:
        key, texts = resources.corpus_key, resources.corpus
        if options.corpus:
            key, texts = _fingerprint(Path(options.corpus)), partial(texts_in, [options.corpus])
        thesauri.append(cached(f"corpus {key}", lambda: cooccurring_terms(texts())))
    return thesauri


def _articles(path: Path) -> Iterator[Article]:
    empty = True
    with progress("Reading articles", None) as advance:
        for article in read_articles(path):
            empty = False
            advance(1)
            yield article
    if empty:
        raise InputError(f"{path} holds no articles.")


def _fingerprint(path: Path) -> str:
    """Return the files' names, sizes and times. A Wikipedia dump is too large to hash each run."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    return " ".join(f"{f.resolve()} {f.stat().st_size} {f.stat().st_mtime_ns}" for f in files)
