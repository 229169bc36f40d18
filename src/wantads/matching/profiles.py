"""An author's long-term interests (blogger paper, section 2), for when a post offers nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from wantads.reading.reader_models import ENGLISH_MODEL
from wantads.reading.sentence_reader import read_sentence, score_sentences
from wantads.text.sentences import split_sentences
from wantads.text.tokenizer import words

MOST_INTERESTS = 12
# These words mark a text as prose, where a plain list of interests would have none of them.
_PROSE = re.compile(r"\b(i|i'm|im|we|my|not|no|never|hates?|loves?|likes?|dislikes?|don't)\b", re.I)


@dataclass(frozen=True)
class Profile:
    """What an author cares about.

    Attributes:
        interests: Each interest with its weight, the strongest first and with a weight of 1.
        avoids: The things that the author has ruled out.
    """

    interests: tuple[tuple[str, float], ...] = ()
    avoids: tuple[str, ...] = ()

    @classmethod
    def of(cls, weighted: Iterable[tuple[str, float]], avoids: Iterable[str] = ()) -> Self:
        """Build a profile from the strongest of the `weighted` interests that aren't in `avoids`.

        The weights of one interest add up, and its first spelling is kept.
        """
        avoided = {" ".join(words(avoid)): avoid for avoid in avoids}
        spellings: dict[str, str] = {}
        totals: dict[str, float] = defaultdict(float)
        for interest, weight in weighted:
            key = " ".join(words(interest))
            if key and key not in avoided:
                totals[spellings.setdefault(key, interest.strip())] += weight
        strongest = sorted(totals, key=lambda interest: -totals[interest])[:MOST_INTERESTS]
        interests = tuple((text, totals[text] / totals[strongest[0]]) for text in strongest)
        return cls(interests, tuple(avoided.values()))


@lru_cache(maxsize=20_000)
def stated_profile(text: str) -> Profile:
    """Read a profile from `text`: a list ("hiking, jazz") or prose ("I love jazz, not golf")."""
    if not _PROSE.search(text):
        return Profile.of((interest, 1.0) for interest in re.split(r"[,;|\n，、]|\.\s", text))
    scores = score_sentences(split_sentences(text)).values()
    sentences = [read_sentence(each, [], ENGLISH_MODEL) for each in scores]
    targets = [t for s in sentences if not s.sensitive for t in s.targets]
    avoids = [target.text for target in targets if target.role == "avoid"]
    interests = [target.text for target in targets if target.role != "avoid"]
    # A bare item is an interest, unless it may continue a dislike, as in "no golf, tennis".
    if not avoids:
        interests += [item for item in re.split(r"[,;|\n.]", text) if not _PROSE.search(item)]
    return Profile.of(((interest, 1.0) for interest in interests), avoids)
