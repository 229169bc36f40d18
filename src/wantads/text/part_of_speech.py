"""Parts of speech and noun phrases, for the blogger paper's methods.

Words get their commonest Penn tag from Brill's lexicon, as TextBlob ships it, and a few rules
then use the neighbours. The file is read directly: importing TextBlob takes over a second.
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from wantads.text.tokenizer import STOP_WORDS

FORMS_OF_BE = frozenset(
    "be am is are was were been being 'm 're 's isn't aren't wasn't weren't ain't".split()
)
_TOKEN = re.compile(r"\w+n't|'(?:s|m|re|ve|ll|d)\b|\w+(?:[-.&]\w+)*|\S", re.I)
_BY_ENDING = (("ly", "RB"), ("ing", "VBG"), ("ed", "VBN"), ("est", "JJS"), ("s", "NNS"))
_ADJECTIVE_ENDINGS = ("able", "ible", "ful", "ous", "ish", "less", "ive", "ic", "al")
_CLITICS = {
    "'m": "VBP",
    "'re": "VBP",
    "'ve": "VBP",
    "'ll": "MD",
    "'d": "MD",
    "i": "PRP",
    "im": "PRP",
}
_TAKING_A_THING = frozenset(("love", "like", "enjoy", "need", "want"))
_SUBJECTS = frozenset(("i", "we", "you", "they"))
_VAGUE = frozenset(
    """anyone anybody anything someone somebody something everyone everything nothing thing things
    lot lots bit kind sort way one ones today tomorrow yesterday tonight right thanks edit
    dont cant ive""".split()
)
# One letter a token: N noun, J adjective, G participle, D determiner, x anything else.
_NOUN_PHRASE = re.compile(r"(?:(?<=[DJ])G|[JN])*N")


class Tagged(NamedTuple):
    word: str  # in lower case
    tag: str
    start: int
    end: int


def tag(sentence: str) -> list[Tagged]:
    tagged: list[Tagged] = []
    for found in _TOKEN.finditer(sentence.replace("\u2019", "'")):
        word = found[0].lower()
        guess = _commonest_tag(found[0], first=not tagged)
        tagged.append(Tagged(word, _in_context(word, guess, tagged[-2:]), *found.span()))
    return tagged


def noun_phrases(sentence: str) -> list[str]:
    """Adjectives and nouns that end in a noun, without the article."""
    tagged = tag(sentence)
    return [
        sentence[tagged[found.start()].start : tagged[found.end() - 1].end]
        for found in _NOUN_PHRASE.finditer("".join(map(_letter, tagged)))
    ]


def _letter(token: Tagged) -> str:
    if token.tag in ("DT", "PRP$"):
        return "D"
    if token.word in STOP_WORDS or token.word in _VAGUE or not token.word[0].isalnum():
        return "x"
    return {"NN": "N", "JJ": "J"}.get(token.tag[:2], "G" if token.tag in ("VBG", "VBN") else "x")


def _commonest_tag(token: str, first: bool) -> str:
    lexicon, word = _lexicon(), token.lower()
    spellings = (word, token) if first or token.isupper() else (token, word)
    if known := _CLITICS.get(word) or lexicon.get(spellings[0]) or lexicon.get(spellings[1]):
        return known
    if word.endswith("n't"):
        return "VBP"
    if not any(map(str.isalpha, word)):
        return "CD" if word[0].isdigit() else "SYM"
    if token[0].isupper() and not first:
        return "NNP"
    if word.endswith(_ADJECTIVE_ENDINGS):
        return "JJ"
    return next((guess for ending, guess in _BY_ENDING if word.endswith(ending)), "NN")


def _in_context(word: str, guess: str, before: list[Tagged]) -> str:
    if not before:
        return "VB" if word in ("need", "love", "help") else guess
    last = before[-1]
    subject = before[0] if last.tag == "RB" else last
    if guess in ("NN", "IN") and (subject.word in _SUBJECTS or subject.tag == "MD"):
        return "VBP" if guess == "NN" or word == "like" else guess
    if guess == "NN" and (last.word.endswith("n't") and last.word not in FORMS_OF_BE):
        return "VB"
    after_article = last.word in ("a", "an", "the") or last.tag in ("PRP$", "JJ")
    if guess in ("VB", "VBP", "VBZ") and after_article and word not in STOP_WORDS | FORMS_OF_BE:
        return "NN"
    if guess == "JJ" and (
        last.word in _TAKING_A_THING or (last.tag, last.word[-3:]) == ("NN", "ing")
    ):
        return "NN"  # "I love sourdough"
    if guess == "VBG" and last.tag.startswith("VB") and last.word not in FORMS_OF_BE:
        return "NN"  # "I enjoy hiking"
    return guess


@cache
def _lexicon() -> dict[str, str]:
    spec = find_spec("textblob")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("textblob is not installed", name="textblob")
    text = (Path(spec.origin).parent / "en/en-lexicon.txt").read_text(encoding="utf-8")
    return dict(re.findall(r"^([^;\s]\S*) (\S+)", text, re.M))
