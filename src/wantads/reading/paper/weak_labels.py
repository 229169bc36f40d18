"""Training sentences without anyone labelling them (blogger paper, sections 2.1 and 2.2)."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wantads.reading.readings import Sentiment
from wantads.text.part_of_speech import FORMS_OF_BE, tag
from wantads.text.sentences import split_sentences
from wantads.text.tokenizer import STOP_WORDS, words

FEWEST_WORDS = 3
_PHRASE_BREAK = re.compile(r"[,;.!\n]|\band\b|\bbut\b|\s-\s")
_NOTHING_TO_SAY = re.compile(r"(none|nothing|n ?a|no cons|not (any|one))\b")
_EMPTY_MODIFIERS = STOP_WORDS | {"really", "even", "still", "yet", "much", "many", "far", "ever"}


class Labelled(NamedTuple):
    """A sentence with whichever labels are known."""

    text: str
    intent: bool | None = None
    sentiment: Sentiment | None = None


class Review(NamedTuple):
    pros: str
    cons: str
    body: str


def intention_sentences(requests: Iterable[str], articles: Iterable[str]) -> list[Labelled]:
    """What buyers post is intention, and what an encyclopedia says is not.

    A sentence is kept once, so that a questionnaire which every post repeats counts once.
    """
    wanted = [s for s in _distinct_sentences(requests) if could_state_an_intention(s)]
    stated = [s for s in _distinct_sentences(articles) if len(words(s)) >= FEWEST_WORDS]
    return [Labelled(s, True) for s in wanted] + [Labelled(s, False) for s in stated]


def could_state_an_intention(sentence: str) -> bool:
    has_verb = any(t.tag.startswith("VB") and t.word not in FORMS_OF_BE for t in tag(sentence))
    return has_verb and len(words(sentence)) >= FEWEST_WORDS


def sentiment_sentences(reviews: Iterable[Review], whole_phrases: bool = False) -> list[Labelled]:
    """A body sentence is positive or negative by the adjectives and adverbs that it shares with
    its review's pros or cons, and objective if it shares none. A tie is left out.

    With `whole_phrases`, the paper's baseline, it must repeat a whole pro or con phrase instead.
    Reviews without a body lend their modifiers to all the others.
    """
    reviews = list(reviews)
    cues = _phrases if whole_phrases else _modifiers
    lent = _leaning([(cues(r.pros), cues(r.cons)) for r in reviews if not r.body])
    labelled = []
    for review in (review for review in reviews if review.body):
        pros, cons = cues(review.pros) | lent[0], cues(review.cons) | lent[1]
        for sentence in split_sentences(review.body):
            found = _word_runs(sentence)
            lead = len(found & pros) - len(found & cons)
            if lead or not found & pros:
                sentiment: Sentiment = (
                    "neutral" if not lead else "positive" if lead > 0 else "negative"
                )
                labelled.append(Labelled(sentence, sentiment=sentiment))
    return labelled


def _distinct_sentences(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(sentence for text in texts for sentence in split_sentences(text)))


def _items(text: str) -> Iterator[str]:
    for item in _PHRASE_BREAK.split(text):
        if (plain := " ".join(words(item))) and not _NOTHING_TO_SAY.match(plain):
            yield item


def _phrases(text: str) -> set[str]:
    return {" ".join(words(item)) for item in _items(text)} - _EMPTY_MODIFIERS


def _modifiers(text: str) -> set[str]:
    tagged = (token for item in _items(text) for token in tag(item))
    return {" ".join(words(t.word)) for t in tagged if t.tag[:2] in ("JJ", "RB")} - _EMPTY_MODIFIERS


def _word_runs(sentence: str) -> set[str]:
    found = words(sentence)
    return {" ".join(found[i : i + size]) for i in range(len(found)) for size in range(1, 13)}


def _leaning(lists: list[tuple[set[str], set[str]]]) -> tuple[set[str], set[str]]:
    """Cues seen at least five times on one side, and four times as often as on the other."""
    pros, cons = (Counter(cue for each in lists for cue in each[side]) for side in (0, 1))
    return (
        {cue for cue, count in pros.items() if count >= max(5, 4 * cons[cue])},
        {cue for cue, count in cons.items() if count >= max(5, 4 * pros[cue])},
    )
