"""Query likelihood as a ranking, for the paper's methods and for pages that were not read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wantads.core.arrays import Mask, read_only
from wantads.matching.candidates import Candidate
from wantads.matching.index.inventory import Inventory
from wantads.reading.readings import Level
from wantads.text.languages import tokenizer_for
from wantads.text.sentences import split_sentences
from wantads.text.tokenizer import TOKENIZER, TermKeys, term_key


@dataclass(frozen=True)
class Term:
    """A query's term, with where it came from."""

    term: str
    target: str
    sentence: str | None
    weight: float = 1.0


def terms_of_unread(text: str, language: str) -> list[Term]:
    tokenizer = tokenizer_for(language)
    return [
        Term(term, word, sentence)
        for sentence in split_sentences(text)
        for word, term in tokenizer.words_and_terms(sentence)
    ]


def rank_by_words(
    terms: Sequence[Term], level: Level, inventory: Inventory, allowed: Mask, size: int
) -> Iterator[Candidate]:
    """Smoothing gives every ad a likelihood; one that shares no term with the query is left out."""
    keys = read_only(np.array([term_key(each.term) for each in terms], np.uint64))
    weights = read_only(np.array([each.weight for each in terms], np.float32))
    query = TermKeys(np.array([0, len(keys)]), keys)
    index = inventory.words
    [rows], [scores] = index.candidates(query, size, index.holders(query) & allowed, weights)
    worth = weights * index.rarity(keys)
    by_term = {terms[i].term: (worth[i], terms[i]) for i in np.argsort(worth, kind="stable")}
    for row, score in zip(rows[rows >= 0].tolist(), scores.tolist(), strict=False):
        shared = [by_term[term] for term in TOKENIZER.terms(inventory[row].text) if term in by_term]
        _, reason = max(shared, key=lambda each: each[0])
        yield Candidate(row, score, level, reason.target, reason.sentence)
