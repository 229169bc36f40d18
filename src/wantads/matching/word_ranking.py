"""Ranks ads by query likelihood, for the paper's methods and for pages that were not read."""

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
class QueryTerm:
    """A term of a query, with its weight and the target and sentence that it came from."""

    term: str
    target: str
    sentence: str | None
    weight: float = 1.0


def unread_page_terms(text: str, language: str) -> list[QueryTerm]:
    """Return every term of `text`, a page in `language`, with its word as the target."""
    tokenizer = tokenizer_for(language)
    return [
        QueryTerm(term, word, sentence)
        for sentence in split_sentences(text, language)
        for word, term in tokenizer.words_and_terms(sentence)
    ]


def rank_by_words(
    terms: Sequence[QueryTerm], level: Level, inventory: Inventory, allowed: Mask, size: int
) -> Iterator[Candidate]:
    """Yield up to `size` of the `allowed` ads of `inventory`, the likeliest for `terms` first.

    Smoothing gives every ad some likelihood, so an ad that shares no term with the query is left
    out. Each candidate is marked with `level`.
    """
    keys = read_only(np.array([term_key(term.term) for term in terms], np.uint64))
    weights = read_only(np.array([term.weight for term in terms], np.float32))
    query = TermKeys(np.array([0, len(keys)]), keys)
    index = inventory.words
    [rows], [scores] = index.candidates(query, size, index.ads_with_terms(query) & allowed, weights)
    # The reason for an ad is the most important term that it shares with the query.
    importance = weights * index.rarity(keys)
    place_of = {terms[place].term: place for place in np.argsort(importance, kind="stable")}
    for row, score in zip(rows[rows >= 0].tolist(), scores.tolist(), strict=False):
        shared = [place_of[t] for t in TOKENIZER.terms(inventory[row].text) if t in place_of]
        reason = terms[shared[importance[shared].argmax()]]
        yield Candidate(row, score, level, reason.target, reason.sentence)
