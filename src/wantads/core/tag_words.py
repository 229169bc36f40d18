"""The words that a reader sees around an ad: those that are shipped, and checks on replacements."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from wantads.core.errors import InputError

WordsByLanguage = dict[str, dict[str, str]]
_FOLDER = Path(__file__).with_name("translations")
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(-[a-z0-9]{2,8}){0,3}")
# ISO 639-1, and three languages of many blogs that have no two-letter code.
_LANGUAGE_CODES = """
    aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de
    dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia
    id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo
    lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl
    ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk
    tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu ckb fil yue
"""


@cache
def shipped_words() -> WordsByLanguage:
    """Return the words in the package, by language and name. English has every name."""
    return {
        file.stem: tomllib.loads(file.read_text(encoding="utf-8"))
        for file in _FOLDER.glob("*.toml")
    }


def language_tag(written: str) -> str:
    """Return a language as it is `written` (``pt_BR``) in the form that is looked up."""
    return written.strip().lower().replace("_", "-")


def checked_words(replacements: object) -> WordsByLanguage:
    """Return a publisher's `replacements`, with each language in the form that is looked up.

    Raises:
        InputError: A language or a word's name is unknown, or a text can't be shown.
    """
    if not isinstance(replacements, Mapping):
        raise InputError('words needs a language and a name, as in words.es.ad = "Publicidad".')
    checked: WordsByLanguage = {}
    for written, words in replacements.items():
        place, language = f"words.{written}", language_tag(str(written))
        if not isinstance(words, Mapping):
            raise InputError(f'{place} needs a language and a name, as in words.en.ad = "Advert".')
        parts = _LANGUAGE_TAG.fullmatch(language)
        if not parts or parts[1] not in _LANGUAGE_CODES.split():
            raise InputError(f"{place}: that is no language code. Use one such as ja or pt-BR.")
        if language in checked:
            raise InputError(f"{place}: that language is given twice.")
        for name, text in words.items():
            _check_word(f"{place}.{name}", name, text)
        checked[language] = dict(words)
    return checked


def _check_word(place: str, name: str, text: object) -> None:
    english = shipped_words()["en"]
    if name not in english:
        raise InputError(
            f"{place}: there is no such word. The words are: {', '.join(english)}. "
            "Other settings belong above the first [words] heading."
        )
    if not isinstance(text, str) or not text.strip():
        raise InputError(f'{place} needs a text, such as "{english[name]}".')
    needed, given = (re.findall(r"\{[^{}]*\}", each) for each in (english[name], text))
    if given != needed:
        rule = f"needs {needed[0]} once, and nothing else" if needed else "takes nothing"
        raise InputError(f'{place} {rule} in braces, as in "{english[name]}".')
