"""Term expansion (blogger paper, section 2.3). The paper only cites its three methods, so these
are our reading of them. Each is prepared once as a table from a phrase to its related words.
"""

import gzip
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from wantads.core.arrays import Array, Strings, starts_of
from wantads.tables.formats.encyclopedias import Article
from wantads.text.part_of_speech import noun_phrases
from wantads.text.sentences import split_sentences
from wantads.text.tokenizer import TOKENIZER, term_key

WORDNET = Path(__file__).with_name("wordnet") / "nouns.tsv.gz"
MOST_RELATED = 5
LONGEST_PHRASE = 3  # terms
_LEAD = 1200  # characters of an article
_PASSAGE = 50  # terms; pairs grow with the square of a passage's length
_SIGNIFICANT = 10.83  # the log-likelihood ratio at p = 0.001
_FEWEST_TOGETHER = 2


@dataclass(frozen=True)
class Thesaurus:
    keys: Array
    related: Strings

    @classmethod
    def of(cls, by_key: Mapping[int, str]) -> Self:
        keys = sorted(by_key)
        return cls(np.array(keys, np.uint64), Strings.of(by_key[key] for key in keys))

    def related_to(self, phrase: str) -> list[str]:
        """For the longest ending of the phrase that has an entry, as its head noun comes last."""
        terms = TOKENIZER.terms(phrase)[-LONGEST_PHRASE:]
        for start in range(len(terms)):
            key = np.uint64(term_key(" ".join(terms[start:])))
            row = int(np.searchsorted(self.keys, key))
            if row < len(self.keys) and self.keys[row] == key:
                return self.related[row].split("\t")
        return []


def _key_of(phrase: str) -> int | None:
    terms = TOKENIZER.terms(phrase)
    return term_key(" ".join(terms)) if 0 < len(terms) <= LONGEST_PHRASE else None


def wordnet_synonyms() -> Thesaurus:
    """The other words of a noun's commonest sense. Of nouns with one stem, the commonest wins."""
    by_key: dict[int, str] = {}
    with gzip.open(WORDNET, "rt", encoding="utf-8") as lines:
        for line in lines:
            noun, _, synonyms = line.rstrip("\n").partition("\t")
            if (key := _key_of(noun)) is not None:
                by_key.setdefault(key, synonyms)
    return Thesaurus.of({key: synonyms for key, synonyms in by_key.items() if synonyms})


def leading_terms(articles: Iterable[Article]) -> Thesaurus:
    """The nouns that an article's opening uses most, under its title and its redirects."""
    by_key: dict[int, str] = {}
    redirects: dict[int, int | None] = {}
    for title, text, redirect in articles:
        if (key := _key_of(title)) is None or key in by_key:
            continue
        if redirect:
            redirects[key] = _key_of(redirect)
        elif leading := _leading_nouns(title, text):
            by_key[key] = "\t".join(leading)
    followed = {key: by_key[target] for key, target in redirects.items() if target in by_key}
    return Thesaurus.of(followed | by_key)


def _leading_nouns(title: str, text: str) -> list[str]:
    own = set(TOKENIZER.terms(title))
    spelling: dict[str, str] = {}
    counts = Counter(
        spelling.setdefault(term, word)
        for sentence in split_sentences(text[:_LEAD])
        for phrase in noun_phrases(sentence)
        for word, term in TOKENIZER.words_and_terms(phrase)[-1:]
        if term not in own and len(word) > 2
    )
    return [word for word, _ in counts.most_common(MOST_RELATED)]


def cooccurring_terms(texts: Iterable[str]) -> Thesaurus:
    """For each term, those that share passages with it most beyond chance."""
    from scipy.sparse import csr_array

    column_of: dict[str, int] = {}
    spellings: list[str] = []
    passages = []
    for passage in _passages(texts):
        for word, term in passage:
            if term not in column_of:
                column_of[term] = len(spellings)
                spellings.append(word)
        passages.append(np.unique([column_of[term] for _, term in passage]))
    if not passages:
        return Thesaurus.of({})
    columns = np.concatenate(passages)
    holds = csr_array((np.ones(len(columns), np.int32), columns, starts_of(map(len, passages))))
    by_term, counts = holds.T.tocsr(), np.bincount(columns)
    keys = [term_key(term) for term in column_of]
    by_key: dict[int, list[str]] = {}
    for start in range(0, len(keys), 2000):
        together = (by_term[start : start + 2000] @ holds).tocoo()
        pairs = together.row + start, together.col, together.data
        for column, other in _strongest(*pairs, counts, len(passages)):
            by_key.setdefault(keys[column], []).append(spellings[other])
    return Thesaurus.of({key: "\t".join(related) for key, related in by_key.items()})


def _passages(texts: Iterable[str]) -> Iterator[list[tuple[str, str]]]:
    for text in texts:
        found = [pair for pair in TOKENIZER.words_and_terms(text) if pair[1].isalpha()]
        yield from (found[start : start + _PASSAGE] for start in range(0, len(found), _PASSAGE))


def _strongest(
    terms: Array, others: Array, together: Array, counts: Array, total: int
) -> Iterator[tuple[int, int]]:
    expected = counts[terms] * counts[others] / total
    kept = (terms != others) & (together >= _FEWEST_TOGETHER) & (together > expected)
    terms, others = terms[kept], others[kept]
    ratios = log_likelihood_ratio(together[kept], counts[terms], counts[others], total)
    order = np.lexsort((others, -ratios, terms))
    order = order[ratios[order] >= _SIGNIFICANT]
    place = np.arange(len(order)) - np.searchsorted(terms[order], terms[order])
    order = order[place < MOST_RELATED]
    return zip(terms[order].tolist(), others[order].tolist(), strict=True)


def log_likelihood_ratio(both: Array, first: Array, second: Array, total: int) -> Array:
    """Dunning's G² of the 2x2 table of passages that hold the first term, the second, or both."""

    def sum_x_log_x(*counts: Array | int) -> Array:
        return np.asarray(sum(count * np.log(np.maximum(count, 1)) for count in counts))

    cells = sum_x_log_x(both, first - both, second - both, total - first - second + both)
    margins = sum_x_log_x(first, total - first, second, total - second)
    return np.asarray(2 * (cells - margins + sum_x_log_x(total)))
