"""An author's long-term interests (blogger paper, section 2), for when a post offers nothing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from wantads.reading.page_reader import read_pages
from wantads.text.page import Page, plain_page
from wantads.text.tokenizer import words

MOST_INTERESTS = 12
_PROSE = re.compile(r"\b(i|i'm|im|we|my|not|no|never|hates?|loves?|likes?|dislikes?|don't)\b", re.I)


@dataclass(frozen=True)
class Profile:
    interests: tuple[tuple[str, float], ...] = ()  # with weights up to 1, the strongest first
    avoids: tuple[str, ...] = ()

    @classmethod
    def of(cls, weighted: Iterable[tuple[str, float]], avoids: Iterable[str] = ()) -> "Profile":
        """Weights of one interest add up."""
        avoided = {" ".join(words(avoid)): avoid for avoid in avoids}
        totals: dict[str, tuple[str, float]] = {}
        for interest, weight in weighted:
            if (key := " ".join(words(interest))) and key not in avoided:
                spelling, total = totals.get(key, (interest.strip(), 0.0))
                totals[key] = spelling, total + weight
        strongest = sorted(totals.values(), key=lambda each: -each[1])[:MOST_INTERESTS]
        most = max((weight for _, weight in strongest), default=1.0)
        return cls(tuple((text, w / most) for text, w in strongest), tuple(avoided.values()))


@lru_cache(maxsize=20_000)
def stated_profile(text: str) -> Profile:
    """From a list such as "hiking, jazz", or from prose such as "I love jazz and hate golf"."""
    if not _PROSE.search(text):
        return Profile.of((interest, 1.0) for interest in re.split(r"[,;|\n，、]|\.\s", text))
    [page] = read_pages([plain_page(Page(text))])
    targets = [t for s in page.reading.sentences if not s.sensitive for t in s.targets]
    listed = [piece for piece in re.split(r"[,;|\n.]", text) if not _PROSE.search(piece)]
    # Beside a dislike, a bare item may continue it: "no golf, tennis".
    avoids = [target.text for target in targets if target.role == "avoid"]
    wished = [target.text for target in targets if target.role != "avoid"]
    return Profile.of(((each, 1.0) for each in wished + ([] if avoids else listed)), avoids)
