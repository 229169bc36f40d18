"""The blogger paper's two methods: BCCA (section 2) and plain contextual advertising (3.4)."""

from collections.abc import Iterable, Sequence
from functools import partial

from wantads.matching.candidates import Ranking
from wantads.matching.paper.term_expansion import Thesaurus
from wantads.matching.profiles import Profile
from wantads.matching.word_ranking import Term, rank_by_words
from wantads.reading.paper.svm_classifiers import Classifiers
from wantads.reading.readings import Level
from wantads.text.part_of_speech import noun_phrases
from wantads.text.tokenizer import TOKENIZER

EXPANSION_WEIGHT = 0.2  # of a related term, against 1 for the author's own
Found = tuple[str, str | None, float]  # a target, its sentence and its weight


def bcca(
    sentences: Sequence[str],
    profile: Profile,
    classifiers: Classifiers,
    thesauri: Sequence[Thesaurus],
) -> Ranking:
    level, targets = cascade(sentences, profile, classifiers)
    own = [
        Term(term, target, sentence, weight)
        for target, sentence, weight in targets
        for term in TOKENIZER.terms(target)
    ]
    return level, partial(rank_by_words, own + _expanded(targets, thesauri), level)


def pca(sentences: Sequence[str], thesauri: Sequence[Thesaurus]) -> Ranking:
    """Every term of the page, with its noun phrases expanded."""
    own = [Term(term, word, s) for s in sentences for word, term in TOKENIZER.words_and_terms(s)]
    related = _expanded(_targets_of(sentences), thesauri) if thesauri else []
    return "page", partial(rank_by_words, own + related, "page")


def cascade(
    sentences: Sequence[str], profile: Profile, classifiers: Classifiers
) -> tuple[Level, list[Found]]:
    """Targets of intentions; if none, of positive sentences; if none, of the profile."""
    if targets := _targets_of(filter(classifiers.intention, sentences)):
        return "intention", targets
    subjective = filter(classifiers.identification, sentences)
    if targets := _targets_of(filter(classifiers.classification, subjective)):
        return "sentiment", targets
    if profile.interests:
        return "profile", [(interest, None, weight) for interest, weight in profile.interests]
    return "page", []


def _targets_of(sentences: Iterable[str]) -> list[Found]:
    return [(phrase, sentence, 1.0) for sentence in sentences for phrase in noun_phrases(sentence)]


def _expanded(targets: Sequence[Found], thesauri: Sequence[Thesaurus]) -> list[Term]:
    return [
        Term(term, target, sentence, weight * EXPANSION_WEIGHT)
        for target, sentence, weight in targets
        for thesaurus in thesauri
        for term in dict.fromkeys(TOKENIZER.terms(" ".join(thesaurus.related_to(target))))
    ]
