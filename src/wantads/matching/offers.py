"""Tells an ad that offers a wanted thing from one that only shares its topic.

Someone who wants a coffee machine may welcome an ad for beans, and still has no machine.
"""

from wantads.matching.index.inventory import Creative
from wantads.matching.keywords import find_keyword, phrase_form
from wantads.text.encoder import Encoder
from wantads.text.languages import ENGLISH
from wantads.text.tokenizer import HAN, words

# These name the thing first and its kind after it, as in "machine à café".
_THING_FIRST = frozenset({"ar", "es", "fr", "it", "pt"})
_SAME_THING = 0.43  # the least cosine between an English word and an ad that calls it otherwise
_FOREIGN_MARGIN = 0.04  # the multilingual network puts a compound very near to its first part
_SHORTEST_PART = 4  # letters, in a compound such as "Kaffeemaschine"


def is_offered(creative: Creative, want: str, language: str, encoder: Encoder) -> bool:
    """Return whether an ad that suits a `want` in `language` is for the thing itself.

    It is if it names the thing, or is nearer to the whole want than to the words that say only
    what kind is wanted.
    """
    ad = creative.ad
    if find_keyword(want, phrase_form(f"{ad.title}. {ad.keywords}", language), language):
        return True
    kinds = _kind_words(want, language, ad.title.casefold())
    is_foreign = language != ENGLISH
    title, whole, *parts = encoder.embed([ad.title, want, *kinds], multilingual=is_foreign)
    if parts or is_foreign:
        margin = _FOREIGN_MARGIN if is_foreign else 0
        return all(title @ whole > title @ part + margin for part in parts)
    is_named = find_keyword(want, phrase_form(ad.text)) is not None
    return is_named or max(title @ whole, creative.vector @ whole) >= _SAME_THING


def _kind_words(want: str, language: str, title: str) -> list[str]:
    """Return the parts of `want` other than the thing. A compound is cut where `title` shows."""
    pieces = words(want)
    if len(pieces) > 1:
        return pieces[1:] if language in _THING_FIRST else pieces[:-1]
    if language == ENGLISH:
        return []
    shortest, rest = (2, 1) if HAN.search(want) else (_SHORTEST_PART, _SHORTEST_PART)
    beginnings = [want[:end] for end in range(shortest, len(want) - rest + 1)]
    return [beginning for beginning in beginnings if beginning in title][-1:]
