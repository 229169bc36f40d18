"""Parts of speech and noun phrases, for the blogger paper's methods.

A word gets its commonest Penn Treebank tag, and a few rules then look at the words before it.
The table of tags is derived from WordNet by ``training/part_of_speech.py``. It leaves out the
words whose ending gives the right tag.
"""

import gzip
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from wantads.text.tokenizer import STOP_WORDS

LEXICON_FILE = Path(__file__).with_name("parts-of-speech.tsv.gz")
FORMS_OF_BE = frozenset(
    "be am is are was were been being 'm 're 's isn't aren't wasn't weren't ain't".split()
)
_TOKEN = re.compile(r"\w+n't|'(?:s|m|re|ve|ll|d)\b|\w+(?:[-.&]\w+)*|\S", re.I)
_ENDINGS: dict[str, str | tuple[str, ...]] = {
    "JJ": ("able", "ible", "ful", "ous", "ish", "less", "ive", "ic", "al"),
    "VBP": "n't",
    "RB": "ly",
    "VBG": "ing",
    "VBN": "ed",
    "JJS": "est",
    "NNS": "s",
}
_VERBS_WITH_AN_OBJECT = ("love", "like", "enjoy", "need", "want")
_SUBJECTS = ("i", "we", "you", "they")
_VAGUE_WORDS = STOP_WORDS | frozenset(
    """anyone anybody anything someone somebody something everyone everything nothing thing things
    lot lots bit kind sort way one ones today tomorrow yesterday tonight right thanks edit
    dont cant ive""".split()
)
# One letter for each token: N noun, J adjective, G participle, D determiner, x anything else.
_LETTERS = {"NN": "N", "NNS": "N", "NNP": "N", "JJ": "J", "JJR": "J", "JJS": "J"}
_LETTERS |= {"VBG": "G", "VBN": "G"}
_NOUN_PHRASE = re.compile(r"(?:(?<=[DJ])G|[JN])*N")


class Tagged(NamedTuple):
    """A word in lower case, its Penn Treebank tag, and where it stands in its sentence."""

    word: str
    tag: str
    start: int
    end: int


def tag(sentence: str) -> list[Tagged]:
    """Return the words and punctuation marks of `sentence`, each with its part of speech."""
    tagged: list[Tagged] = []
    for token in _TOKEN.finditer(sentence.replace("\u2019", "'")):
        word = token[0].lower()
        guess = _commonest_tag(token[0], is_first=not tagged)
        tagged.append(Tagged(word, _tag_in_context(word, guess, tagged[-2:]), *token.span()))
    return tagged


def noun_phrases(sentence: str) -> list[str]:
    """Return the runs of adjectives and nouns in `sentence` that end in a noun."""
    tagged = tag(sentence)
    return [
        sentence[tagged[phrase.start()].start : tagged[phrase.end() - 1].end]
        for phrase in _NOUN_PHRASE.finditer("".join(map(_letter, tagged)))
    ]


def tag_by_ending(word: str) -> str:
    """Guess the tag of a lower-case `word` from its ending. Without a known ending it is a noun."""
    return next((guess for guess, endings in _ENDINGS.items() if word.endswith(endings)), "NN")


def _letter(token: Tagged) -> str:
    if token.tag in ("DT", "PRP$"):
        return "D"
    if token.word in _VAGUE_WORDS or not token.word[0].isalnum():
        return "x"
    return _LETTERS.get(token.tag, "x")


def _commonest_tag(token: str, is_first: bool) -> str:
    word = token.lower()
    if not any(map(str.isalpha, word)):
        return "CD" if word[0].isdigit() else "SYM"
    guess = _lexicon().get(word) or tag_by_ending(word)
    is_name = token.istitle() and not is_first and word not in STOP_WORDS
    return "NNP" if is_name and guess in ("NN", "NNS", "VB", "VBZ") else guess


def _tag_in_context(word: str, guess: str, before: list[Tagged]) -> str:
    if not before:
        return "VB" if word in ("need", "love", "help") else guess
    last = before[-1]
    subject = before[0] if last.tag == "RB" else last
    if guess in ("NN", "IN") and (subject.word in _SUBJECTS or subject.tag == "MD"):
        return "VBP" if guess == "NN" or word == "like" else guess
    if guess == "NN" and last.word.endswith("n't") and last.word not in FORMS_OF_BE:
        return "VB"
    after_article = last.word in ("a", "an", "the") or last.tag in ("PRP$", "JJ")
    is_function_word = word in STOP_WORDS or word in FORMS_OF_BE
    if guess in ("VB", "VBP", "VBZ") and after_article and not is_function_word:
        return "NN"
    after_activity = last.tag == "NN" and last.word.endswith("ing")
    if guess == "JJ" and (last.word in _VERBS_WITH_AN_OBJECT or after_activity):
        return "NN"  # "I love sourdough"
    if guess == "VBG" and last.tag.startswith("VB") and last.word not in FORMS_OF_BE:
        return "NN"  # "I enjoy hiking"
    return guess


@cache
def _lexicon() -> dict[str, str]:
    lines = gzip.decompress(LEXICON_FILE.read_bytes()).decode().splitlines()
    return dict(line.split("\t") for line in lines)
