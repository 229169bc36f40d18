"""Labels training sentences by where they come from (blogger paper, sections 2.1 and 2.2)."""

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


class LabelledSentence(NamedTuple):
    """A sentence with its labels. A label that is not known is None."""

    text: str
    intent: bool | None = None
    sentiment: Sentiment | None = None


class Review(NamedTuple):
    """A product review: its lists of pros and cons, and its running text."""

    pros: str = ""
    cons: str = ""
    body: str = ""


def intention_sentences(requests: Iterable[str], articles: Iterable[str]) -> list[LabelledSentence]:
    """Label the sentences of buyers' `requests` as intentional, and those of `articles` as not.

    A sentence needs `FEWEST_WORDS` words, and in a request also a verb other than "to be". It is
    kept once, so that a questionnaire which every post repeats counts once.
    """
    intentions = [
        LabelledSentence(text, True) for text in _usable_sentences(requests) if _has_verb(text)
    ]
    return intentions + [LabelledSentence(text, False) for text in _usable_sentences(articles)]


def sentiment_sentences(
    reviews: Iterable[Review], whole_phrases: bool = False
) -> list[LabelledSentence]:
    """Label each sentence in the bodies of `reviews` by the cues that it holds.

    The cues are the adjectives and adverbs of the review's pros and cons. With `whole_phrases`,
    which is the paper's baseline, they are whole pro and con phrases. Reviews without a body lend
    their one-sided cues to all the others.

    A sentence takes the side from which it has more cues, and is neutral if it has none. One with
    equally many from both sides is left out, since the paper gives no rule for it.
    """
    reviews = list(reviews)
    find_cues = _phrases if whole_phrases else _modifiers
    lent_pros = Counter(cue for r in reviews if not r.body for cue in find_cues(r.pros))
    lent_cons = Counter(cue for r in reviews if not r.body for cue in find_cues(r.cons))
    common_pros = _one_sided(lent_pros, lent_cons)
    common_cons = _one_sided(lent_cons, lent_pros)
    labelled = []
    for review in (review for review in reviews if review.body):
        pros = find_cues(review.pros) | common_pros
        cons = find_cues(review.cons) | common_cons
        for sentence in split_sentences(review.body):
            runs = _word_runs(sentence)
            lead = len(runs & pros) - len(runs & cons)
            if lead:
                labelled.append(
                    LabelledSentence(sentence, None, "positive" if lead > 0 else "negative")
                )
            elif runs.isdisjoint(pros):
                labelled.append(LabelledSentence(sentence, None, "neutral"))
    return labelled


def _usable_sentences(texts: Iterable[str]) -> list[str]:
    distinct = dict.fromkeys(sentence for text in texts for sentence in split_sentences(text))
    return [sentence for sentence in distinct if len(words(sentence)) >= FEWEST_WORDS]


def _has_verb(sentence: str) -> bool:
    return any(t.tag.startswith("VB") and t.word not in FORMS_OF_BE for t in tag(sentence))


def _list_items(text: str) -> Iterator[str]:
    """Split a list of pros or cons, and skip items such as "none"."""
    for item in _PHRASE_BREAK.split(text):
        plain = " ".join(words(item))
        if plain and not _NOTHING_TO_SAY.match(plain):
            yield item


def _phrases(text: str) -> set[str]:
    return {" ".join(words(item)) for item in _list_items(text)} - _EMPTY_MODIFIERS


def _modifiers(text: str) -> set[str]:
    tagged = (token for item in _list_items(text) for token in tag(item))
    return {" ".join(words(t.word)) for t in tagged if t.tag[:2] in ("JJ", "RB")} - _EMPTY_MODIFIERS


def _word_runs(sentence: str) -> set[str]:
    """Return every run of up to twelve consecutive words."""
    tokens = words(sentence)
    return {" ".join(tokens[i : i + size]) for i in range(len(tokens)) for size in range(1, 13)}


def _one_sided(side: Counter[str], other: Counter[str]) -> set[str]:
    """Return the cues seen five times or more on `side`, and four times as often as on `other`."""
    return {cue for cue, count in side.items() if count >= max(5, 4 * other[cue])}
