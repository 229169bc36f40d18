"""Tells English from other languages, leaning to English where a text is too short to tell."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from wantads.core.errors import InputError
from wantads.text.tokenizer import STOP_WORDS, Tokenizer, words

ENGLISH = "en"
# Those in which the multilingual network was fitted and measured. The model card has the figures.
MULTILINGUAL = frozenset("ar cs de es fr hi it ja ko nl pl pt ru sv tr zh".split())
# Stop words that are as common in some other language say nothing.
_SHARED = (
    "a all also am an as at be by do for had has have he her i if im in is me more my no of on"
)
_ENGLISH_ONLY = STOP_WORDS - {*_SHARED.split(), "over", "so", "to", "was", "we", "will", "most"}
_ENGLISH_SHARE = 0.12
_FEWEST_WORDS = 6
_FEWEST_OTHER_LETTERS = 4
_OTHER_SCRIPT = re.compile(r"[^\W\d_\u0000-\u036f\u1e00-\u1eff\uff00-\uff60\U0001d400-\U0001d7ff]+")
_IDEOGRAPHIC = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_SAMPLE = 4000
# Close varieties that the identifier often mistakes for their larger neighbour.
_SAME_AS = {"pcm": ENGLISH, "zxx": ENGLISH, "yue": "zh", "wuu": "zh", "an": "es", "ext": "es"}


def detect_language(text: str) -> str:
    """Return the ISO 639 code of the language that `text` is written in."""
    other = "" if text.isascii() else _other_script(text)
    if other:
        return _likeliest_languages(other)[0]
    for sample in _not_plainly_english(text):
        if len(sample) < _FEWEST_WORDS:
            continue
        # Names and slang fool the identifier, so its answer needs that language's own words.
        for language in _likeliest_languages(" ".join(sample)):
            if language == ENGLISH:
                break
            if _is_written_in(language, sample):
                return language
    return ENGLISH


@cache
def tokenizer_for(language: str) -> Tokenizer:
    """Return a tokenizer that drops the stop words of `language` as well as the English ones."""
    return Tokenizer(stop_words=STOP_WORDS | stop_words_of(language))


def checked_languages(codes: Iterable[str] | str) -> frozenset[str]:
    """Reduce `codes` as people type them (``zh-CN``, ``DE``, ``de,fr``) to ISO 639 codes.

    Raises:
        InputError: A code names no language that can be detected.
    """
    typed = ",".join([codes] if isinstance(codes, str) else codes).lower().replace("_", "-")
    parts = [code.strip() for code in typed.split(",")]
    languages = frozenset(code.partition("-")[0] for code in parts if code)
    for code in sorted(languages - {ENGLISH}):
        if code not in _identifier().nb_classes:
            raise InputError(f"{code!r} is not a language code. Use one such as zh, de or es.")
    return languages


def _not_plainly_english(text: str) -> Iterator[list[str]]:
    """Yield the lists of words that may be in another language.

    These are all the words, if few are English, and then those of the sentences with hardly any
    English, if they make up a quarter of the text. The guard can't vouch for such a page.
    """
    stretches = [[w for w in words(part) if not w.isdigit()] for part in re.split(r"[.!?\n]", text)]
    all_words = [word for stretch in stretches for word in stretch]
    if sum(word in _ENGLISH_ONLY for word in all_words) < _ENGLISH_SHARE * len(all_words):
        yield all_words
    others = [word for stretch in filter(_looks_foreign, stretches) for word in stretch]
    if len(all_words) > len(others) >= len(all_words) / 4:
        yield others


def _looks_foreign(stretch: list[str]) -> bool:
    shared = sum(word in STOP_WORDS for word in stretch)
    return len(stretch) >= max(_FEWEST_WORDS, 5 * shared) and _ENGLISH_ONLY.isdisjoint(stretch)


def _likeliest_languages(text: str) -> list[str]:
    """Return the two likeliest, one with a stop list first: the others are more often a mistake."""
    codes = [_SAME_AS.get(code, code) for code, _ in _identifier().rank(text[:_SAMPLE])[:2]]
    return sorted(codes, key=lambda code: not stop_words_of(code))


def _other_script(text: str) -> str:
    """Return the text's non-Latin words, or nothing unless they are a fair part of it."""
    other = " ".join(_OTHER_SCRIPT.findall(text))
    letters = len(other) - other.count(" ")
    # An ideograph says about as much as three letters.
    weight = letters + 2 * len(_IDEOGRAPHIC.findall(other))
    latin = sum(map(str.isalpha, text)) - letters
    return other if len(set(other)) >= _FEWEST_OTHER_LETTERS and 3 * weight > latin else ""


def _is_written_in(language: str, sample: list[str]) -> bool:
    foreign_stops = stop_words_of(language)
    if not foreign_stops:
        return len(sample) >= 4 * _FEWEST_WORDS
    telling = foreign_stops - stop_words_of(ENGLISH)
    hits = sum(word in telling or not word.isascii() for word in sample)
    return hits >= max(2, 0.08 * len(sample))


@cache
def stop_words_of(language: str) -> frozenset[str]:
    """Return a long list of the commonest words of a `language`, which is empty if unknown."""
    import stopwordsiso

    return frozenset(word.casefold() for word in stopwordsiso.stopwords(language))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
