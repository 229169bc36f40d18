"""Short made-up statements about a thing, in each language that is read.

An interest or a want is matched as if its author had just written such a statement.
"""

from functools import lru_cache
from typing import Literal, NamedTuple

from wantads.core.errors import ModelError
from wantads.matching.default.page_query import PageQuery, build_query
from wantads.reading.page_reader import read_pages
from wantads.reading.reader_models import model_for
from wantads.text.encoder import Encoder
from wantads.text.languages import ENGLISH
from wantads.text.page import PlainPage


class Wordings(NamedTuple):
    """How one language says each thing. The braces stand for what it is said of."""

    want: str
    like: str
    avoid: str


WORDINGS = {
    "en": Wordings("I want to buy {}.", "I love {}.", "I hate {}."),
    "ar": Wordings("أريد شراء {}.", "أحب {}.", "أكره {}."),
    "cs": Wordings("Chci si koupit {}.", "Miluji {}.", "Nesnáším {}."),
    "de": Wordings("Ich möchte {} kaufen.", "Ich liebe {}.", "Ich hasse {}."),
    "es": Wordings("Quiero comprar {}.", "Me encanta {}.", "Odio {}."),
    "fr": Wordings("Je veux acheter {}.", "J'adore {}.", "Je déteste {}."),
    "hi": Wordings("मुझे {} खरीदना है।", "मुझे {} बहुत पसंद है।", "मुझे {} से नफ़रत है।"),
    "it": Wordings("Voglio comprare {}.", "Adoro {}.", "Odio {}."),
    "ja": Wordings("{}を買いたいです。", "{}が大好きです。", "{}が大嫌いです。"),
    "ko": Wordings("{} 사고 싶어요.", "{} 정말 좋아해요.", "{} 정말 싫어해요."),
    "nl": Wordings("Ik wil {} kopen.", "Ik hou van {}.", "Ik haat {}."),
    "pl": Wordings("Chcę kupić {}.", "Uwielbiam {}.", "Nienawidzę {}."),
    "pt": Wordings("Quero comprar {}.", "Adoro {}.", "Odeio {}."),
    "ru": Wordings("Я хочу купить {}.", "Я люблю {}.", "Я ненавижу {}."),
    "sv": Wordings("Jag vill köpa {}.", "Jag älskar {}.", "Jag hatar {}."),
    "tr": Wordings("{} almak istiyorum.", "{} çok seviyorum.", "{} hiç sevmiyorum."),
    "zh": Wordings("我想买{}。", "我很喜欢{}。", "我讨厌{}。"),
}


def statement_query(
    role: Literal["want", "like", "avoid"], thing: str, language: str, encoder: Encoder
) -> PageQuery | None:
    """Return the query of a statement about a `thing` in `language`, or None if it has no words.

    The statement is English where the language can't be read.
    """
    language = language if can_read(language) else ENGLISH
    return _query(getattr(WORDINGS[language], role).format(thing), language, encoder)


def can_read(language: str) -> bool:
    """Return whether some model knows `language`, and its network can be loaded now."""
    model = model_for(language)
    try:
        return model is not None and model.network is not None
    except ModelError:
        return False


@lru_cache(maxsize=4096)
def _query(text: str, language: str, encoder: Encoder) -> PageQuery | None:
    [page] = read_pages([PlainPage("statement", text=text)], encoder, language=language)
    return build_query(page, encoder) if page.scores else None
