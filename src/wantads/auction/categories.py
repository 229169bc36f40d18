"""Compares categories, however a shop or a publisher has spelled them."""

import html
import re
import unicodedata
from functools import lru_cache

# Shops write both paths and lists of paths, and a comma may also be part of a name. Splitting a
# block and an ad at all of these marks makes the two agree in every case.
_SEPARATORS = re.compile(r"[>›»→/\\,;|、\n]")
_JOINER = " > "


def category_key(category: str) -> str:
    """Return the one spelling of `category`, such as "drinks > wine" for "Drinks>Wine"."""
    return _JOINER.join(_names(category))


def category_depth(category: str) -> int:
    """Return how many names `category` has, such as 2 for "Drinks > Wine"."""
    return len(_names(category))


@lru_cache(maxsize=20_000)
def covering_keys(category: str, depth: int) -> tuple[str, ...]:
    """Return the keys, of up to `depth` names, of the categories that cover an ad's `category`.

    They are its runs of names: "Drinks > Wine" is covered by itself, by "Drinks" and by "Wine".
    """
    names = _names(category)
    return tuple(
        _JOINER.join(names[start : start + length])
        for length in range(1, depth + 1)
        for start in range(len(names) - length + 1)
    )


def _names(category: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", html.unescape(category)).casefold().replace("&", " and ")
    names = (" ".join(part.strip("- ").split()) for part in _SEPARATORS.split(plain))
    return [name for name in names if name]
