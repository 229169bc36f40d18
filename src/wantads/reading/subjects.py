"""What a page is about, as four short texts and their vectors. It costs the same for any length."""

from collections.abc import Sequence
from typing import NamedTuple

from wantads.core.arrays import Floats
from wantads.text.outline import headings_of

SUBJECT_KINDS = ("opening", "title", "key words", "headings")
_OPENING = 900  # characters
_IDEOGRAPHIC_OPENING = 300
_MOST_HEADINGS = 6


class Subject(NamedTuple):
    """A page's text and vector for each of `SUBJECT_KINDS`."""

    texts: Sequence[str]
    vectors: Floats


def subject_texts(text: str, title: str, key_words: Sequence[str], language: str) -> list[str]:
    """Return a text for each of `SUBJECT_KINDS`. Where a page lacks one, another stands in."""
    opening = text[: _IDEOGRAPHIC_OPENING if language in ("zh", "ja") else _OPENING]
    listed = ", ".join(key_words) or title
    headings = headings_of(text[len(opening) :])
    spread = headings[:: max(len(headings) // _MOST_HEADINGS, 1)][:_MOST_HEADINGS]
    return [opening, title, listed, ". ".join(spread) if len(spread) > 1 else listed]
