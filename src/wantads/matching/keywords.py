"""An advertiser's keywords, found in a text as whole phrases in any inflection."""

import re
from functools import lru_cache

from wantads.text.tokenizer import Tokenizer

# Stop words count in a phrase ("how to"), and Chinese needs no guess at where a word ends.
_PHRASES = Tokenizer(chinese="unigrams", stop_words=())


def phrase_form(text: str) -> str:
    spelled = re.sub(r"(?<=\w)#", "sharp", re.sub(r"(?<=\w)\+\+", "plusplus", text))  # not "C"
    return f" {' '.join(_PHRASES.terms(spelled))} "


def keyword_in(keywords: str, form: str) -> str | None:
    """The first of the comma-separated keywords that occurs in a `phrase_form`."""
    return next((keyword for keyword, phrase in _phrases(keywords) if phrase in form), None)


@lru_cache(maxsize=20_000)
def _phrases(keywords: str) -> list[tuple[str, str]]:
    forms = [(keyword.strip(), phrase_form(keyword)) for keyword in keywords.split(",")]
    return [(keyword, form) for keyword, form in forms if form.strip()]
