"""Term expansion (blogger paper, section 2.3).

The paper only cites its three methods, so these are our reading of them. Each is prepared once,
as a table from a phrase to its related words.
"""

import gzip
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from wantads.core.arrays import Array, Strings, starts_of
from wantads.tables.encyclopedias import Article
from wantads.text.part_of_speech import noun_phrases
from wantads.text.sentences import split_sentences
from wantads.text.tokenizer import TOKENIZER, term_key

WORDNET = Path(__file__).with_name("wordnet") / "nouns.tsv.gz"
MOST_RELATED = 5
LONGEST_PHRASE = 3  # terms
_OPENING_CHARACTERS = 1200
_PASSAGE_TERMS = 50  # the number of pairs grows with the square of a passage's length
_SIGNIFICANT = 10.83  # the log-likelihood ratio at p = 0.001
_FEWEST_TOGETHER = 2
_BLOCK_TERMS = 2000  # terms whose pairs are counted at once, which bounds the memory


@dataclass(frozen=True)
class Thesaurus:
    """A table from phrases to their related words.

    Attributes:
        keys: The hash of each phrase's terms, in ascending order.
        related: For each key, the related words with tabs between them.
    """

    keys: Array
    related: Strings

    @classmethod
    def of(cls, by_key: Mapping[int, str]) -> Self:
        """Build a thesaurus from `by_key`, which maps a phrase's key to tab-separated words."""
        keys = sorted(by_key)
        return cls(np.array(keys, np.uint64), Strings.of(by_key[key] for key in keys))

    def related_to(self, phrase: str) -> list[str]:
        """Return the words related to the longest ending of `phrase` that has an entry.

        Endings are tried because the head noun of a phrase comes last.
        """
        terms = TOKENIZER.terms(phrase)[-LONGEST_PHRASE:]
        for start in range(len(terms)):
            key = np.uint64(term_key(" ".join(terms[start:])))
            row = int(np.searchsorted(self.keys, key))
            if row < len(self.keys) and self.keys[row] == key:
                return self.related[row].split("\t")
        return []


def _phrase_key(phrase: str) -> int | None:
    terms = TOKENIZER.terms(phrase)
    return term_key(" ".join(terms)) if 0 < len(terms) <= LONGEST_PHRASE else None


def wordnet_synonyms() -> Thesaurus:
    """Return a thesaurus that gives a noun the other words of its commonest sense in WordNet.

    Where several nouns have the same stem, the commonest of them is used.
    """
    by_key: dict[int, str] = {}
    with gzip.open(WORDNET, "rt", encoding="utf-8") as lines:
        for line in lines:
            noun, _, synonyms = line.rstrip("\n").partition("\t")
            key = _phrase_key(noun)
            if key is not None:
                by_key.setdefault(key, synonyms)
    return Thesaurus.of({key: synonyms for key, synonyms in by_key.items() if synonyms})


def leading_terms(articles: Iterable[Article]) -> Thesaurus:
    """Return a thesaurus of the commonest nouns in the opening of each of `articles`.

    They are listed under the article's title, and under the titles that redirect to it.
    """
    by_key: dict[int, str] = {}
    redirects: dict[int, int | None] = {}
    for title, text, redirect in articles:
        key = _phrase_key(title)
        if key is None or key in by_key:
            continue
        if redirect:
            redirects[key] = _phrase_key(redirect)
        elif leading := _leading_nouns(title, text):
            by_key[key] = "\t".join(leading)
    followed = {key: by_key[target] for key, target in redirects.items() if target in by_key}
    return Thesaurus.of(followed | by_key)


def _leading_nouns(title: str, text: str) -> list[str]:
    title_terms = set(TOKENIZER.terms(title))
    spelling: dict[str, str] = {}
    counts = Counter(
        spelling.setdefault(term, word)
        for sentence in split_sentences(text[:_OPENING_CHARACTERS])
        for phrase in noun_phrases(sentence)
        for word, term in TOKENIZER.words_and_terms(phrase)[-1:]  # the head noun
        if term not in title_terms and len(word) > 2
    )
    return [word for word, _ in counts.most_common(MOST_RELATED)]


def cooccurring_terms(texts: Iterable[str]) -> Thesaurus:
    """Return a thesaurus of the terms that share passages of `texts` most beyond chance."""
    from scipy.sparse import csr_array

    column_of: dict[str, int] = {}
    spellings: list[str] = []
    passages = []
    for passage in _split_passages(texts):
        for word, term in passage:
            if term not in column_of:
                column_of[term] = len(spellings)
                spellings.append(word)
        passages.append(np.unique([column_of[term] for _, term in passage]))
    if not passages:
        return Thesaurus.of({})
    columns = np.concatenate(passages)
    matrix = csr_array((np.ones(len(columns), np.int32), columns, starts_of(map(len, passages))))
    by_term = matrix.T.tocsr()
    counts = np.bincount(columns)
    keys = [term_key(term) for term in column_of]
    by_key: dict[int, list[str]] = {}
    for start in range(0, len(keys), _BLOCK_TERMS):
        pairs = (by_term[start : start + _BLOCK_TERMS] @ matrix).tocoo()
        terms = pairs.row + start
        for column, other in _strongest_pairs(terms, pairs.col, pairs.data, counts, len(passages)):
            by_key.setdefault(keys[column], []).append(spellings[other])
    return Thesaurus.of({key: "\t".join(related) for key, related in by_key.items()})


def _split_passages(texts: Iterable[str]) -> Iterator[list[tuple[str, str]]]:
    for text in texts:
        pairs = [pair for pair in TOKENIZER.words_and_terms(text) if pair[1].isalpha()]
        for start in range(0, len(pairs), _PASSAGE_TERMS):
            yield pairs[start : start + _PASSAGE_TERMS]


def _strongest_pairs(
    terms: Array, others: Array, together: Array, counts: Array, total: int
) -> Iterator[tuple[int, int]]:
    """Keep, for each term, the `MOST_RELATED` others with the highest significant ratio.

    The pair of `terms[i]` and `others[i]` shares `together[i]` of the `total` passages. `counts`
    holds the number of passages of every term.
    """
    expected = counts[terms] * counts[others] / total
    kept = (terms != others) & (together >= _FEWEST_TOGETHER) & (together > expected)
    terms = terms[kept]
    others = others[kept]
    ratios = log_likelihood_ratio(together[kept], counts[terms], counts[others], total)
    order = np.lexsort((others, -ratios, terms))
    order = order[ratios[order] >= _SIGNIFICANT]
    place = np.arange(len(order)) - np.searchsorted(terms[order], terms[order])
    order = order[place < MOST_RELATED]
    return zip(terms[order].tolist(), others[order].tolist(), strict=True)


def log_likelihood_ratio(both: Array, first: Array, second: Array, total: int) -> Array:
    """Return Dunning's G² for pairs of terms.

    Of the `total` passages, `first` hold the first term, `second` the second, and `both` both.
    """

    def sum_x_log_x(*counts: Array | int) -> Array:
        return np.asarray(sum(count * np.log(np.maximum(count, 1)) for count in counts))

    cells = sum_x_log_x(both, first - both, second - both, total - first - second + both)
    margins = sum_x_log_x(first, total - first, second, total - second)
    return np.asarray(2 * (cells - margins + sum_x_log_x(total)))
