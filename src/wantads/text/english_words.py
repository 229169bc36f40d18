"""Knows common English words, which is far quicker than to ask the language identifier.

``training/english_words.py`` writes the list.
"""

import gzip
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from wantads.text.tokenizer import STOP_WORDS, without_accents

WORDS_FILE = Path(__file__).with_name("english-words.txt.gz")
# Stop words that are as common in some other language say nothing.
_SHARED = """a all also am an as at be by do for had has have he her i if im in is me more most my
no of on over so to was we will"""
ENGLISH_ONLY = STOP_WORDS.difference(_SHARED.split())


def unknown_share(words: Sequence[str]) -> float:
    """Return the share of the lower-case `words` that are no common English words or names."""
    known = _known_words()
    unknown = [w for w in words if w not in known and w.rstrip("s'") not in known]
    return len(unknown) / max(len(words), 1)


@cache
def _known_words() -> frozenset[str]:
    listed = gzip.decompress(WORDS_FILE.read_bytes()).decode().split()
    return STOP_WORDS.union(listed, (without_accents(w) for w in listed if not w.isascii()))
