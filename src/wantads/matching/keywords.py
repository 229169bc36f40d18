"""Finds an advertiser's keywords in a text, as whole phrases in any inflection."""

import re
from functools import lru_cache

from wantads.text.tokenizer import Tokenizer

# Stop words count in a phrase ("how to"). Chinese is split into single characters, so that
# nothing depends on a guess at where a word ends.
_TOKENIZER = Tokenizer(chinese="unigrams", stop_words=())


def phrase_form(text: str) -> str:
    """Return the terms of `text` with a space around each, which `keyword_in` can search."""
    # "C#" and "C++" are spelled out, or both would become "C".
    spelled = re.sub(r"(?<=\w)#", "sharp", re.sub(r"(?<=\w)\+\+", "plusplus", text))
    return f" {' '.join(_TOKENIZER.terms(spelled))} "


def find_keyword(keywords: str, form: str) -> str | None:
    """Return the first of the comma-separated `keywords` that occurs in `form`, or None.

    `form` is a text as `phrase_form` returns it.
    """
    return next((keyword for keyword, phrase in _keyword_forms(keywords) if phrase in form), None)


@lru_cache(maxsize=20_000)
def _keyword_forms(keywords: str) -> list[tuple[str, str]]:
    forms = [(keyword.strip(), phrase_form(keyword)) for keyword in keywords.split(",")]
    return [(keyword, form) for keyword, form in forms if form.strip()]
