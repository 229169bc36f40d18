"""Tells English from other languages, leaning to English where a text is too short to tell."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from wantads.core.errors import InputError
from wantads.text.tokenizer import STOP_WORDS, Tokenizer, words

ENGLISH = "en"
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
    """An ISO 639 code."""
    if not text.isascii() and (other := _other_script(text)):
        return _likeliest(other)[0]
    for found in _not_plainly_english(text):
        # Names and slang fool the identifier, so its answer needs that language's own words.
        for language in _likeliest(" ".join(found)) if len(found) >= _FEWEST_WORDS else ():
            if language == ENGLISH:
                break
            if _is_written_in(language, found):
                return language
    return ENGLISH


@cache
def tokenizer_for(language: str) -> Tokenizer:
    """The usual tokenizer, which also drops this language's stop words."""
    return Tokenizer(stop_words=STOP_WORDS | _stop_words(language))


def checked_languages(codes: Iterable[str] | str) -> frozenset[str]:
    """Language codes as typed (``zh-CN``, ``DE``, ``de,fr``), reduced to the identifier's."""
    typed = ",".join([codes] if isinstance(codes, str) else codes).lower().replace("_", "-")
    found = frozenset(code.strip().partition("-")[0] for code in typed.split(",") if code.strip())
    if (others := found - {ENGLISH}) and (unknown := others - set(_identifier().nb_classes)):
        raise InputError(f"{min(unknown)!r} is no language code. Use one such as zh, de or es.")
    return found


def _not_plainly_english(text: str) -> Iterator[list[str]]:
    """All the words, and those of the sentences with hardly any English if they are a fair part.

    The guard can't vouch for a page of which a quarter is in another language.
    """
    stretches = [[w for w in words(each) if not w.isdigit()] for each in re.split(r"[.!?\n]", text)]
    found = [word for stretch in stretches for word in stretch]
    if sum(word in _ENGLISH_ONLY for word in found) < _ENGLISH_SHARE * len(found):
        yield found
    others = [word for stretch in filter(_looks_foreign, stretches) for word in stretch]
    if len(found) > len(others) >= len(found) / 4:
        yield others


def _looks_foreign(stretch: list[str]) -> bool:
    shared = sum(word in STOP_WORDS for word in stretch)
    return len(stretch) >= max(_FEWEST_WORDS, 5 * shared) and _ENGLISH_ONLY.isdisjoint(stretch)


def _likeliest(text: str) -> list[str]:
    """Languages with a stop list go first, as the others are rare and more often a mistake."""
    codes = [_SAME_AS.get(code, code) for code, _ in _identifier().rank(text[:_SAMPLE])[:2]]
    return sorted(codes, key=lambda code: not _stop_words(code))


def _other_script(text: str) -> str:
    """The text's non-Latin words, if they are a fair part of it."""
    other = " ".join(_OTHER_SCRIPT.findall(text))
    letters = len(other) - other.count(" ")
    # An ideograph says about as much as three letters.
    weight = letters + 2 * len(_IDEOGRAPHIC.findall(other))
    latin = sum(map(str.isalpha, text)) - letters
    return other if len(set(other)) >= _FEWEST_OTHER_LETTERS and 3 * weight > latin else ""


def _is_written_in(language: str, found: list[str]) -> bool:
    if not (theirs := _stop_words(language)):
        return len(found) >= 4 * _FEWEST_WORDS
    ours = _stop_words(ENGLISH)
    hits = sum((word in theirs and word not in ours) or not word.isascii() for word in found)
    return hits >= max(2, 0.08 * len(found))


@cache
def _stop_words(language: str) -> frozenset[str]:
    import stopwordsiso

    return frozenset(word.casefold() for word in stopwordsiso.stopwords(language))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
