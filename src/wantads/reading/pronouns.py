"""Finds what a refusal such as "I'm done with it" refers to, since the network reads one sentence.

The pronoun is replaced by each thing that the sentences before it name, and the network reads the
result. This knows English only. The relevance model also weighs such sentences in any language.
"""

import re
from collections.abc import Iterator, Sequence

from wantads.text.part_of_speech import noun_phrases

_REFUSING_WORDS = (
    r"(?:done|through|finished|fed up) with|(?:sick|tired|rid|enough) of|(?:given|gave|giving) "
    r"up on|gave|given|giving|quit(?:ting)?|cancell?(?:ed|ing)|ditch(?:ed|ing)|hate|can't stand|"
    r"never \w+(?: back to)?|(?:don't|no longer) (?:want|need)"
)
# Without one of these after it, "that" may begin a clause, as in "I hate that he left".
_ENDINGS = r"[.,!;]|$|up\b|again|any ?more|now|for good|all\b|last|today"
_REFUSAL = re.compile(
    rf"\b(?:{_REFUSING_WORDS}) (it|them|that|one|those)\b(?= ?(?:{_ENDINGS}))", re.I
)
_SENTENCES_BACK = 2
_MOST_THINGS = 3


def is_refusal_by_pronoun(sentence: str) -> bool:
    """Return whether a `sentence` may refuse something that it calls only "it" or the like."""
    return bool(_REFUSAL.search(sentence.replace("\u2019", "'")))


def with_things_named(sentence: str, earlier: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield the things that a refusal's pronoun may stand for, the likeliest first.

    Each comes with the `sentence` as it would be with that thing in the pronoun's place.
    """
    refusal = _REFUSAL.search(sentence.replace("\u2019", "'"))
    if refusal is None:
        return
    before, after = sentence[: refusal.start(1)], sentence[refusal.end(1) :]
    contexts = [before, *reversed(earlier[-_SENTENCES_BACK:])]
    things = dict.fromkeys(thing for context in contexts for thing in noun_phrases(context))
    for thing in list(things)[:_MOST_THINGS]:
        yield thing, f"{before}the {thing}{after}"
