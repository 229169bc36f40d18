"""Tells a page's language, leaning to English where a text is too short to tell."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from wantads.core.errors import InputError
from wantads.text.english_words import ENGLISH_ONLY, unknown_share
from wantads.text.tokenizer import STOP_WORDS, Tokenizer, words

ENGLISH = "en"
# Those in which the multilingual network was fitted and measured. The model card has the figures.
MULTILINGUAL = frozenset("ar cs de es fr hi it ja ko nl pl pt ru sv tr zh".split())
_ENGLISH_SHARE = 0.12  # of words that only English has, from which a text is plainly English
_FOREIGN_PART = 0.25  # the English guard can't vouch for a page that has this much of another
_FEWEST_WORDS = 6  # in a stretch whose stop words can be trusted
_FEWEST_OTHER_LETTERS = 4
_LONG_STRETCH = 40  # letters; a name or an entry in a glossary is shorter
_OTHER_LETTER = r"[^\u0000-\u036f\u1e00-\u1eff\uff00-\uff60\U0001d400-\U0001d7ff\W\d]"
_VOWEL_SIGN = (
    r"[\u0900-\u0963\u0981-\u0ece\u102b-\u103e]"  # South Asia's, which count as no letters
)
_OTHER_SCRIPT = re.compile(f"{_OTHER_LETTER}(?:{_OTHER_LETTER}|{_VOWEL_SIGN})*")
_IDEOGRAPHIC = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_SENTENCE_ENDS = ".!?。！？।؟"
_STRETCH = re.compile(f"[^{_SENTENCE_ENDS}\n]+[{_SENTENCE_ENDS}]?")
_QUOTATION = re.compile(r'"[^"\n]*"|“[^”\n]*”|«[^»\n]*»|「[^」\n]*」|\n>[^\n]*')
_SAMPLE = 4000
# Close varieties that the identifier often mistakes for their larger neighbour.
_SAME_AS = {"pcm": ENGLISH, "zxx": ENGLISH, "yue": "zh", "wuu": "zh", "an": "es", "ext": "es"}
# The identifier's scores are log likelihoods, and it takes all languages to be equally common.
# These head starts decide a few words, and count for nothing against a sentence or two.
_HEAD_START_IF_READ = 5.0
_HEAD_START_IF_COMMON = 3.0
_CLEAR_LEAD = 12.0  # over English, for words among which is a stop word
_VERY_CLEAR_LEAD = 22.0  # for words among which is none


def detect_language(text: str) -> str:
    """Return the ISO 639 code of the language that `text` is written in.

    Names, a glossary and some quotations in another language don't count.
    """
    unquoted = _QUOTATION.sub(" ", text)
    if 2 * len(unquoted) > len(text):
        text = unquoted
    if _is_plainly_english(text):
        return ENGLISH
    if other := other_script(text):
        return likeliest(language_scores(other))
    languages = map(_language_of_words, _not_plainly_english(text))
    return next((language for language in languages if language != ENGLISH), ENGLISH)


def language_scores(text: str) -> dict[str, float]:
    """Return a log likelihood of `text` for each language. Common languages have a head start."""
    scores: dict[str, float] = {}
    head_starts = _head_starts()
    # The spaces let it see how the first word begins and how the last one ends.
    for variety, score in _identifier().rank(f" {text[:_SAMPLE]} "):
        language = _SAME_AS.get(variety, variety)
        scores.setdefault(language, score + head_starts[language])
    return scores


def likeliest(scores: dict[str, float]) -> str:
    """Return the language with the highest of the `scores`."""
    return max(scores, key=scores.__getitem__)


def other_script(text: str, fewest_letters: int = _FEWEST_OTHER_LETTERS) -> str:
    """Return the non-Latin words of `text`, or nothing unless they are a fair part of it.

    They need `fewest_letters` different letters, since a smiley may borrow a few.
    """
    other = "" if text.isascii() else " ".join(_OTHER_SCRIPT.findall(text))
    if len(set(other)) < fewest_letters:
        return ""
    weight, latin = _script_weights(text)
    if weight < 3 * latin and not ENGLISH_ONLY.isdisjoint(words(text)):
        # Among English words, only whole sentences count.
        weight = sum(map(_weight_as_sentence, _STRETCH.findall(text)))
    return other if weight > _FOREIGN_PART * (weight + latin) else ""


def plain_words(text: str) -> list[str]:
    """Return the words of `text` in lower case, without numbers and codes such as "D750"."""
    return [word for word in words(text) if word.isalpha() or not any(map(str.isdigit, word))]


def count_stop_words(language: str, sample: Iterable[str]) -> int:
    """Count the words in `sample` that are stop words of `language`, and not of English."""
    own, english = stop_words_of(language), english_stop_words()
    return sum(word in own and word not in english for word in sample)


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


def _is_plainly_english(text: str) -> bool:
    """A quick test that settles most English pages: nearly every sentence has English words."""
    if not text.isascii() and 20 * len("".join(_OTHER_SCRIPT.findall(text))) > len(text):
        return False
    english = total = doubtful = 0
    for stretch in _STRETCH.findall(text.lower()):
        pieces = stretch.split()
        found = len(ENGLISH_ONLY.intersection(pieces))
        english += found
        total += len(pieces)
        doubtful += 0 if found else len(pieces)
    return english >= _ENGLISH_SHARE * total and doubtful < _FOREIGN_PART * total


def _not_plainly_english(text: str) -> Iterator[list[str]]:
    """Yield the lists of words that may be in another language.

    These are all the words, if few are English, and then those of the sentences with hardly any
    English, if they are a fair part of the text.
    """
    stretches = [plain_words(stretch) for stretch in _STRETCH.findall(text)]
    all_words = [word for stretch in stretches for word in stretch]
    if sum(word in ENGLISH_ONLY for word in all_words) < _ENGLISH_SHARE * len(all_words):
        yield all_words
    others = [word for stretch in filter(_looks_foreign, stretches) for word in stretch]
    if len(all_words) > len(others) >= max(_FOREIGN_PART * len(all_words), _FEWEST_WORDS):
        yield others


def _looks_foreign(stretch: list[str]) -> bool:
    shared = sum(word in STOP_WORDS for word in stretch)
    return len(stretch) >= max(_FEWEST_WORDS, 5 * shared) and ENGLISH_ONLY.isdisjoint(stretch)


def _language_of_words(sample: list[str]) -> str:
    """Names and slang fool the identifier, so its answer needs a lead or the language's words."""
    unknown = unknown_share(sample)
    if len(sample) < 2 or unknown < 0.25:
        return ENGLISH
    scores = language_scores(" ".join(sample))
    language = likeliest(scores)
    lead = scores[language] - scores[ENGLISH]
    stop_words = count_stop_words(language, sample)
    accented = sum(not word.isascii() for word in sample)
    if len(sample) >= _FEWEST_WORDS and stop_words + accented >= max(2, 0.08 * len(sample)):
        is_foreign = lead > _HEAD_START_IF_READ
    elif stop_words >= 0.08 * len(sample):
        is_foreign = lead >= _CLEAR_LEAD and unknown >= 0.5
    elif language in MULTILINGUAL or len(sample) >= 2 * _FEWEST_WORDS:
        is_foreign = lead >= max(_VERY_CLEAR_LEAD, len(sample)) and unknown >= 0.7
    else:
        is_foreign = False  # any few odd words look like some rare language
    return language if is_foreign else ENGLISH


def _script_weights(text: str) -> tuple[int, int]:
    """Return how much `text` says in other scripts and in the Latin one, in letters."""
    other = "".join(_OTHER_SCRIPT.findall(text))
    # An ideograph says about as much as three letters.
    weight = len(other) + 2 * len(_IDEOGRAPHIC.findall(other))
    return weight, sum(map(str.isalpha, text)) - sum(map(str.isalpha, other))


def _weight_as_sentence(stretch: str) -> int:
    """Return the weight of the other scripts in `stretch`, if it is a sentence in them."""
    weight, latin = _script_weights(stretch)
    is_sentence = weight >= _LONG_STRETCH or stretch[-1] in _SENTENCE_ENDS
    is_english = not ENGLISH_ONLY.isdisjoint(words(stretch))
    is_mostly_other = weight > 3 * latin or (weight >= max(latin, _LONG_STRETCH) and not is_english)
    return weight if is_sentence and is_mostly_other else 0


@cache
def _head_starts() -> dict[str, float]:
    import stopwordsiso

    rare = dict.fromkeys(_identifier().nb_classes, 0.0)
    common = dict.fromkeys(stopwordsiso.langs(), _HEAD_START_IF_COMMON)
    return rare | common | dict.fromkeys([ENGLISH, *MULTILINGUAL], _HEAD_START_IF_READ)


@cache
def stop_words_of(language: str) -> frozenset[str]:
    """Return a long list of the commonest words of a `language`, which is empty if unknown."""
    import stopwordsiso

    return frozenset(word.casefold() for word in stopwordsiso.stopwords(language))


@cache
def english_stop_words() -> frozenset[str]:
    """Return the long list of English, less its countries' codes, such as "de", "je" and "la"."""
    return STOP_WORDS.union(word for word in stop_words_of(ENGLISH) if len(word) > 2)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
