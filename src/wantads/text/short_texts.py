"""Guesses the languages of short texts, such as ads and interests, by the company that they keep.

One word rarely shows its language. But "Kaffeemaschine" among German texts is probably German,
while "Gucci" among English ones is no reason to load another network.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from wantads.text.english_words import ENGLISH_ONLY, unknown_share
from wantads.text.languages import (
    ENGLISH,
    MULTILINGUAL,
    count_stop_words,
    language_scores,
    likeliest,
    other_script,
    plain_words,
    stop_words_of,
)
from wantads.text.tokenizer import HAN

Company = Mapping[str, int]  # how many texts are in each language, or probably so

_LOOKED_AT = 300  # characters of a text
_JOINED = 100  # texts
_UNKNOWN = 0.4  # the share of unknown words from which a text is worth the identifier's time
# These leads are differences between the identifier's scores.
_LEAD_ALONE = 25.0  # over English, for a text to count as foreign in any company
_LEAD_TOGETHER = 19.0  # over English, for several texts in sum
_LEAD_IN_COMPANY = 6.0  # over English, for a language that other texts are in
_LEAD_IF_SURE = 10.0  # over every other language
_FEWEST_IDEOGRAPHS = 8  # Japanese too can do without kana for fewer than these
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa]")
_HANGUL = re.compile("[\uac00-\ud7af]")


class Guess(NamedTuple):
    """The language that a text is most likely in, and whether that is sure."""

    language: str
    is_sure: bool = False


_PERHAPS_ENGLISH = Guess(ENGLISH)


def guess_languages(
    texts: Sequence[str], stated: Sequence[str] = (), company: Company | None = None
) -> list[Guess]:
    """Return a guess for each of `texts`.

    Args:
        stated: For each text its language, or "" where that is not known.
        company: The languages of other texts of the same kind, such as the earlier ads.
    """
    samples = [text[:_LOOKED_AT] for text in texts]
    guesses = [
        Guess(language, is_sure=True) if language else _guess_alone(sample)
        for sample, language in zip(samples, stated or [""] * len(texts), strict=True)
    ]
    open_rows = [row for row, guess in enumerate(guesses) if guess == _PERHAPS_ENGLISH]
    counts = Counter(company) + Counter(g.language for g in guesses if g != _PERHAPS_ENGLISH)
    if joined := _language_when_joined([samples[row] for row in open_rows]):
        counts[joined] += len(open_rows)
    english = counts.pop(ENGLISH, 0)
    if counts:
        english += sum(not _is_doubtful(plain_words(samples[row])) for row in open_rows)
        is_mostly_foreign = counts.total() >= english
        for row in open_rows:
            guesses[row] = _guess_in_company(samples[row], counts, is_mostly_foreign)
    return guesses


def _guess_alone(text: str) -> Guess:
    if not text.isascii():
        latin = sum(letter.isascii() and letter.isalpha() for letter in text)
        if other := other_script(text, fewest_letters=2 if latin else 1):
            language, is_sure = _guess_by_script(other)
            return Guess(language, is_sure and 2 * len(other) >= latin)
    sample = plain_words(text)
    unknown = unknown_share(sample)
    if unknown < _UNKNOWN:
        # Names of products and films are English all over the world, so this takes a sentence.
        has_grammar = "for" in sample or not ENGLISH_ONLY.isdisjoint(sample)
        return Guess(ENGLISH, is_sure=len(sample) >= (5 if has_grammar else 8) and unknown <= 0.25)
    if len(sample) < 4 or not _is_doubtful(sample):
        return _PERHAPS_ENGLISH
    scores = language_scores(" ".join(sample))
    language = likeliest(scores)
    lead = scores[language] - scores[ENGLISH]
    stop_words = count_stop_words(language, set(sample))
    if not stop_words or lead < (_LEAD_ALONE if stop_words > 1 else 1.5 * _LEAD_ALONE):
        return _PERHAPS_ENGLISH
    return Guess(language, is_sure=_lead_over_all(scores) >= _LEAD_IF_SURE)


def _guess_by_script(text: str) -> Guess:
    if _KANA.search(text):
        return Guess("ja", is_sure=True)
    if _HANGUL.search(text):
        return Guess("ko", is_sure=True)
    scores = language_scores(text)
    is_sure = _lead_over_all(scores) >= _LEAD_IF_SURE
    if HAN.search(text):
        language = "ja" if scores["ja"] > scores["zh"] else "zh"
        return Guess(language, is_sure and len(text) >= _FEWEST_IDEOGRAPHS)
    return Guess(likeliest(scores), is_sure)


def _is_doubtful(sample: list[str]) -> bool:
    """English borrows particles, as in "eau de toilette", so some other word must be unknown."""
    if unknown_share(sample) < _UNKNOWN:
        return False
    return unknown_share([word for word in sample if word not in _particles()]) > 0


@cache
def _particles() -> frozenset[str]:
    return frozenset(w for code in MULTILINGUAL for w in stop_words_of(code) if len(w) <= 4)


def _language_when_joined(texts: Sequence[str]) -> str:
    """Return the foreign language that `texts` are in when they are taken together, or ""."""
    samples = [plain_words(text) for text in texts[:: len(texts) // _JOINED + 1]]
    doubtful = [" ".join(sample) for sample in samples if _is_doubtful(sample)]
    if len(doubtful) < max(2, len(samples) / 4):
        return ""
    each = [language_scores(text) for text in doubtful]
    joined = language_scores(" ".join(doubtful))
    language = max(sorted(MULTILINGUAL), key=joined.__getitem__)
    # The identifier discounts what repeats, so many texts show a larger lead one by one.
    apart = sum(scores[language] - scores[ENGLISH] for scores in each)
    lead = max(apart, joined[language] - joined[ENGLISH])
    if lead < max(_LEAD_TOGETHER, _LEAD_IN_COMPANY * len(each)):
        return ""
    # Names lean to many different languages, and ordinary words to one.
    leaning = sum(
        scores[language] > max(scores[ENGLISH], max(scores.values()) - 3) for scores in each
    )
    return language if leaning >= 0.6 * len(each) else ""


def _guess_in_company(text: str, foreign: Counter[str], is_mostly_foreign: bool) -> Guess:
    sample = plain_words(text)
    if not is_mostly_foreign and not _is_doubtful(sample):
        return _PERHAPS_ENGLISH
    scores = language_scores(" ".join(sample))
    # A stated language may be one that the identifier doesn't know.
    language = max(foreign, key=lambda code: (scores.get(code, -float("inf")), foreign[code]))
    lead = scores.get(language, 0) - scores[ENGLISH]
    if lead < _LEAD_IN_COMPANY:
        return Guess(foreign.most_common(1)[0][0]) if is_mostly_foreign else _PERHAPS_ENGLISH
    is_clear = language == likeliest(scores) and _lead_over_all(scores) >= _LEAD_IF_SURE
    return Guess(language, is_sure=is_clear and lead >= _LEAD_ALONE and len(sample) >= 4)


def _lead_over_all(scores: dict[str, float]) -> float:
    second, first = sorted(scores.values())[-2:]
    return first - second
