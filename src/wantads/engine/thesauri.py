"""Builds each expansion's table once, and reloads it afterwards."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from wantads.engine.cache import Cache
from wantads.engine.options import MatchOptions
from wantads.foundation.errors import InputError
from wantads.foundation.parallel import progress
from wantads.matching.expansion import Thesaurus, cooccurring_terms, leading_terms, wordnet_synonyms
from wantads.reading.pages import whole_text
from wantads.tables.articles import Article, read_articles
from wantads.tables.pages import Pages, load_pages

Corpus = tuple[str, Callable[[], Iterable[str]]]  # a key for its content, and its texts


def thesauri_for(options: MatchOptions, own_corpus: Corpus, cache: Cache) -> list[Thesaurus]:
    found = []
    if "wordnet" in options.expansions:
        found.append(cache.get(Thesaurus, "wordnet", wordnet_synonyms))
    if options.encyclopedia and "encyclopedia" in options.expansions:
        path = Path(options.encyclopedia)
        key = f"encyclopedia {_stamp(path)}"
        found.append(cache.get(Thesaurus, key, lambda: leading_terms(_articles(path))))
    if "cooccurrence" in options.expansions:
        key, texts = own_corpus
        if options.corpus:
            corpus = Path(options.corpus)
            key, texts = _stamp(corpus), lambda: texts_in([corpus])
        found.append(cache.get(Thesaurus, f"corpus {key}", lambda: cooccurring_terms(texts())))
    return found


def texts_in(sources: Iterable[Pages]) -> Iterator[str]:
    for page in chain.from_iterable(map(load_pages, sources)):
        if page.error:
            raise InputError(page.error)
        yield whole_text(page)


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
