"""An author's long-term interests (blogger paper, section 2), for when a post offers nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from statistics import mode
from typing import Self

from wantads.matching.statements import can_read
from wantads.reading.reader_models import ENGLISH_MODEL, model_for
from wantads.reading.sentence_reader import read_sentence, score_sentences
from wantads.text.languages import ENGLISH, detect_language
from wantads.text.sentences import split_sentences
from wantads.text.short_texts import guess_languages
from wantads.text.tokenizer import words

MOST_INTERESTS = 12
_BETWEEN_ITEMS = re.compile(r"[,;|\n，、；。،।]|\.\s")
# These words mark a text as prose, where a plain list of interests would have none of them.
_PROSE_WORDS = {
    "en": "i|i'm|im|we|my|not|no|never|hates?|loves?|likes?|dislikes?|don't",
    "ar": "أنا|و?[أا]حب|و?[أا]كره|و?لا",
    "cs": "já|mám|nemám|ráda?|miluj[iu]|nesnáším|nenávidím|baví|nebaví|ne",
    "de": r"ich|wir|mich|mir|meine?|nicht|nie|kein\w*|mag|hasse",
    "es": "yo|me|mis?|nos|no|nunca|amo|adoro|odio|detesto|soy",
    "fr": "je|j|nous|mon|ma|mes|ne|pas|jamais|aime|adore|déteste",
    "it": "io|mi|mio|mia|non|no|mai|amo|adoro|odio|detesto|sono",
    "nl": "ik|wij|we|mijn|niet|geen|nooit|hou|haat",
    "pl": "ja|mnie|się|nie|nigdy|lubię|kocham|uwielbiam|nienawidzę",
    "pt": "eu|meu|minha|não|nunca|gosto|amo|adoro|odeio|detesto|sou",
    "ru": "я|мы|мне|меня|не|никогда|люблю|обожаю|ненавижу|увлекаюсь",
    "sv": "jag|vi|min|inte|aldrig|gillar|älskar|hatar",
    "tr": r"ben|değil|asla|sev(?:er|iyor|m)\w+|nefret|hoşlan\w+",
}
# In these languages the regular expressions can't tell where a word ends.
_PROSE_PARTS = {
    "hi": "मैं|मुझे|नहीं|पसंद|नफ़?रत",
    "ja": "私|僕|好き|嫌い|苦手|です|ます|ません|ない",
    "ko": "나는|저는|좋아|싫어|니다|않",
    "zh": "我|喜[欢歡]|[讨討][厌厭]|[热熱][爱愛]|不[爱愛想要]",
}
_PROSE = {code: re.compile(rf"\b(?:{each})\b", re.I) for code, each in _PROSE_WORDS.items()}
_PROSE |= {code: re.compile(each) for code, each in _PROSE_PARTS.items()}


@dataclass(frozen=True)
class Profile:
    """What an author cares about.

    Attributes:
        interests: Each interest with its weight, the strongest first and with a weight of 1.
        avoids: The things that the author has ruled out.
        languages: Each interest and avoid that is not English, with the code of its language.
    """

    interests: tuple[tuple[str, float], ...] = ()
    avoids: tuple[str, ...] = ()
    languages: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(
        cls,
        weighted: Iterable[tuple[str, float]],
        avoids: Iterable[str] = (),
        languages: Mapping[str, str] | None = None,
    ) -> Self:
        """Build a profile from the strongest of the `weighted` interests that aren't in `avoids`.

        The weights of one interest add up, and its first spelling is kept. `languages` has the
        language of any of the texts.
        """
        avoided = {" ".join(words(avoid)): avoid for avoid in avoids}
        spellings: dict[str, str] = {}
        totals: dict[str, float] = defaultdict(float)
        for interest, weight in weighted:
            key = " ".join(words(interest))
            if key and key not in avoided:
                totals[spellings.setdefault(key, interest.strip())] += weight
        strongest = sorted(totals, key=lambda interest: -totals[interest])[:MOST_INTERESTS]
        interests = tuple((text, totals[text] / totals[strongest[0]]) for text in strongest)
        kept = {*strongest, *avoided.values()}
        known = {text.strip(): language for text, language in (languages or {}).items()}
        foreign = tuple(pair for pair in known.items() if pair[0] in kept and pair[1] != ENGLISH)
        return cls(interests, tuple(avoided.values()), foreign)


def stated_profile(text: str) -> Profile:
    """Read a profile from `text`: a list ("hiking, jazz") or prose ("I love jazz, not golf").

    Prose in a language that can't be read now says nothing, since it may be a list of dislikes.
    """
    language = _language_of(text)
    if not _PROSE.get(language, _PROSE[ENGLISH]).search(text):
        return _listed_profile(text, language)
    return _prose_profile(text, language) if can_read(language) else Profile()


@lru_cache(maxsize=20_000)
def _language_of(text: str) -> str:
    if (language := detect_language(text)) != ENGLISH or _PROSE[ENGLISH].search(text):
        return language
    guesses = guess_languages(_BETWEEN_ITEMS.split(text))
    return mode(guess.language for guess in guesses)


@lru_cache(maxsize=20_000)
def _listed_profile(text: str, language: str) -> Profile:
    items = _BETWEEN_ITEMS.split(text)
    return Profile.of(((item, 1.0) for item in items), (), dict.fromkeys(items, language))


@lru_cache(maxsize=20_000)
def _prose_profile(text: str, language: str) -> Profile:
    model = model_for(language) or ENGLISH_MODEL
    scores = score_sentences(split_sentences(text, language), model).values()
    sentences = [read_sentence(each, [], model) for each in scores]
    targets = [t for s in sentences if not s.sensitive for t in s.targets]
    avoids = [target.text for target in targets if target.role == "avoid"]
    interests = [target.text for target in targets if target.role != "avoid"]
    # A bare item is an interest, unless it may continue a dislike, as in "no golf, tennis".
    if not avoids:
        items = _BETWEEN_ITEMS.split(text.replace(".", ","))
        interests += [item for item in items if not _PROSE[language].search(item)]
    languages = dict.fromkeys([*interests, *avoids], language)
    return Profile.of(((interest, 1.0) for interest in interests), avoids, languages)
