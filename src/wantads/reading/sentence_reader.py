"""Reads sentences with a model: their scores, and then their verdicts and targets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from wantads.core.parallel import map_blocks
from wantads.reading.pronouns import is_refusal_by_pronoun, with_things_named
from wantads.reading.reader_models import ENGLISH_MODEL, ReaderModel
from wantads.reading.readings import Sentence, Target
from wantads.reading.sentence_network import SentenceScores, apply_thresholds, score_sentence


def score_sentences(
    texts: Iterable[str], model: ReaderModel = ENGLISH_MODEL
) -> dict[str, SentenceScores]:
    """Run the `model`'s network on each distinct one of `texts`, and return the scores by text."""
    sentences = list(dict.fromkeys(texts))
    blocks = map_blocks(
        lambda part: [score_sentence(text, model.network) for text in sentences[part]],
        len(sentences),
        4,
    )
    return {scores.text: scores for block in blocks for scores in block}


def read_sentence(scores: SentenceScores, earlier: Sequence[str], model: ReaderModel) -> Sentence:
    """Return the verdicts on a sentence. Its pronouns may refer to the `earlier` sentences."""
    sentence = apply_thresholds(scores, model.thresholds)
    if sentence.targets or not is_refusal_by_pronoun(sentence.text):
        return sentence
    for thing, spelt_out in with_things_named(sentence.text, earlier):
        reread = apply_thresholds(score_sentence(spelt_out, model.network), model.thresholds)
        for target in reread.targets:
            if target.role == "avoid":
                return replace(sentence, targets=(Target(thing, "avoid", target.confidence),))
    return sentence
