"""Cuts text into sentences short enough for the networks to read whole."""

import re
from collections.abc import Iterator

from sentencex import segment

LONGEST_SENTENCE = 400
# A long line that stops short of any punctuation, with lower case after it, was wrapped.
_WRAP = re.compile(r"(?<=[^\n]{45}[\w,;])[ \t]?\n(?=[a-z]|I\b[ '][a-z])")
_PAUSES = ("... ", ". ", "; ", " - ", ", ", "...", "；", "，", "、", " ")


def split_sentences(text: str, language: str = "en") -> list[str]:
    """Return the sentences of `text`, none longer than `LONGEST_SENTENCE` characters."""
    return [
        piece
        for line in _WRAP.sub(" ", text).splitlines()
        for sentence in segment(language, " ".join(line.split()))
        for piece in _cut_to_length(sentence.strip())
        if any(map(str.isalnum, piece))
    ]


def _cut_to_length(sentence: str) -> Iterator[str]:
    """Cut a run-on sentence at the strongest pause in the second half of each stretch."""
    start = 0
    while len(sentence) - start > LONGEST_SENTENCE:
        end = start + LONGEST_SENTENCE
        for pause in _PAUSES:
            position = sentence.rfind(pause, start + LONGEST_SENTENCE // 2, end)
            if position >= 0:
                end = position + len(pause)
                break
        yield sentence[start:end].strip()
        start = end
    yield sentence[start:].strip()
