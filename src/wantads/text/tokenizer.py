"""The one tokenizer: stems and Chinese words, without stop words. It is English by default."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterable
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np
import Stemmer
from xxhash import xxh3_64_intdigest

from wantads.core.arrays import Array, Rows, starts_of

ChineseUnits = Literal["words", "unigrams", "bigrams"]
Value = TypeVar("Value")

STOP_WORDS = frozenset(
    """a about above after again all also am an and any are aren't as at be because been before
    being below between both but by can can't cannot could couldn't did didn't do does doesn't
    doing don't down during each few for from had hadn't has hasn't have haven't having he he'd
    he'll he's her here hers herself him himself his how i i'd i'll i'm i've if im in into is isn't
    it it's its itself just me more most my myself no nor not of off on once only or other our ours
    out over own same she she'd she'll she's should shouldn't so some such than that that's the
    their theirs them then there there's these they they'd they'll they're they've this those
    through to too under until up very was wasn't we we'd we'll we're we've were weren't what what's
    when where which while who whom why will with won't would wouldn't you you'd you'll you're
    you've your yours""".split()
)
HAN = re.compile("([\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff]+)")
_KATAKANA = "[\u30a1-\u30fa\u30fc]+"
_HIRAGANA = "[\u3041-\u3096]+"
_KANA = re.compile(f"({_KATAKANA}|{_HIRAGANA})")
# The languages that have a stemmer, by their ISO 639 codes.
STEMMED = frozenset(
    """ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr st sv
    ta tr""".split()
)
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_KEY_MASK = ~0xFFF  # the index keeps a term's count in the low bits of its key
_CACHE_SIZE = 400_000
_LONGEST_CACHED_WORD = 32


class TermKeys(NamedTuple):
    """The terms of several texts, as 52-bit hashes that need no vocabulary to compare."""

    starts: Rows
    keys: Array


class _Separators(dict[int, str]):
    """A table for ``str.translate`` that turns all but letters, marks and digits to spaces."""

    def __missing__(self, code: int) -> str:
        kept = unicodedata.category(chr(code))[0] in "LMN"
        self[code] = chr(code) if kept else " "
        return self[code]


class _WordCache(dict[bytes, Value], Generic[Value]):
    def __init__(self, compute: Callable[[bytes], Value]) -> None:
        self.compute = compute

    def __missing__(self, word: bytes) -> Value:
        value = self.compute(word)
        if len(word) <= _LONGEST_CACHED_WORD:
            if len(self) >= _CACHE_SIZE:
                self.clear()
            self[word] = value
        return value


_SEPARATORS = _Separators({ord("'"): "'", 0x2019: "'", 0xAD: ""})


def words(text: str) -> list[str]:
    """Return the words of `text` in lower case, unstemmed and with the stop words."""
    return text.casefold().translate(_SEPARATORS).split()


# Cutting bytes at ASCII punctuation is quick, and each distinct piece is analysed only once.
_ASCII_CUTS = bytes(
    ord((words(chr(code)) or [" "])[0]) if code < 128 else code for code in range(256)
)


def _pieces(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_ASCII_CUTS).split()


def without_accents(word: str) -> str:
    """Return a lower-case `word` without the accents of its Latin letters, in plain forms."""
    plain = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", word))
    return unicodedata.normalize("NFC", plain).lower()


def term_key(term: str) -> int:
    """Return the 52-bit hash of `term`, in the high bits of a 64-bit key."""
    return xxh3_64_intdigest(term.encode()) & _KEY_MASK


class Tokenizer:
    """Turns text into terms: stems without case, accents or stop words.

    Args:
        chinese: Whether Chinese is cut into words, single characters or pairs of characters.
        stop_words: The words to leave out.
        language: The language whose stemmer is used. One that has none gets the English stemmer.
    """

    def __init__(
        self,
        chinese: ChineseUnits = "words",
        stop_words: Iterable[str] = STOP_WORDS,
        language: str = "en",
    ):
        self._language = language if language in STEMMED else "en"
        self._stemmers = threading.local()  # a stemmer must not be shared between threads
        self._chinese = chinese
        self._stop_words = frozenset(stop_words)
        self._terms = _WordCache(self._terms_of_piece)
        self._packed_keys = _WordCache(self._packed_keys_of_piece)

    def terms(self, text: str) -> list[str]:
        """Return the terms of `text`, in order."""
        return [term for piece in _pieces(text) for term in self._terms[piece]]

    def words_and_terms(self, text: str) -> list[tuple[str, str]]:
        """Return (word, term) pairs for `text`, since a stem such as "batteri" can't be shown."""
        pairs = []
        for word in words(text):
            terms = self._terms[word.encode()]
            pairs += [(word if len(terms) == 1 else term, term) for term in terms]
        return pairs

    def keys(self, texts: Iterable[str]) -> TermKeys:
        """Return the `term_key` of every term of `texts`."""
        lookup = self._packed_keys.__getitem__
        packed = [b"".join(map(lookup, _pieces(text))) for text in texts]
        return TermKeys(starts_of(map(len, packed)) >> 3, np.frombuffer(b"".join(packed), "<u8"))

    def _packed_keys_of_piece(self, piece: bytes) -> bytes:
        return b"".join([term_key(t).to_bytes(8, "little") for t in self._terms_of_piece(piece)])

    def _terms_of_piece(self, piece: bytes) -> list[str]:
        return [term for word in words(piece.decode()) for term in self._terms_of_word(word)]

    def _terms_of_word(self, word: str) -> list[str]:
        if self._language != "en":
            # An apostrophe joins two words, as in "l'hôtel", and these stemmers need the accents.
            parts = unicodedata.normalize("NFKC", word).split("'")
            pieces = [piece for part in parts for piece in self._split_by_script(part)]
            return [without_accents(stem) for stem in self._stems(pieces)]
        if word.isascii():
            return self._stems([word.strip("'")])
        if word in self._stop_words:
            return []
        return self._stems(self._split_by_script(without_accents(word.strip("'"))))

    def _stems(self, pieces: list[str]) -> list[str]:
        try:
            stemmer = self._stemmers.own
        except AttributeError:
            stemmer = self._stemmers.own = Stemmer.Stemmer(self._language, 0)
        return [stemmer.stemWord(p) for p in pieces if p and p not in self._stop_words]

    def _split_by_script(self, word: str) -> list[str]:
        """Japanese has no spaces either, but its words tend to end where the script changes."""
        pieces: list[str] = []
        for position, piece in enumerate(HAN.split(word)):
            if position % 2 == 0:
                pieces += _KANA.split(piece)
            elif self._chinese == "words":
                import rjieba

                pieces += rjieba.cut_for_search(piece)
            else:
                size = 1 if self._chinese == "unigrams" else 2
                pieces += [piece[i : i + size] for i in range(max(len(piece) - size, 0) + 1)]
        return pieces


TOKENIZER = Tokenizer()
