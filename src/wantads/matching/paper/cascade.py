"""The blogger paper's two methods: BCCA (section 2) and plain contextual advertising (3.4)."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from wantads.matching.page_features import PageFeatures
from wantads.matching.paper.paper_options import PaperOptions
from wantads.matching.paper.term_expansion import Thesaurus
from wantads.matching.paper.thesauri import load_thesauri
from wantads.matching.profiles import Profile
from wantads.matching.ranker import Ranker, Ranking, Resources
from wantads.matching.word_ranking import QueryTerm, rank_by_words
from wantads.reading.paper.svm_classifiers import Classifiers, load_classifiers
from wantads.reading.readings import Level
from wantads.text.part_of_speech import noun_phrases
from wantads.text.sentences import split_sentences
from wantads.text.tokenizer import TOKENIZER

EXPANSION_WEIGHT = 0.2  # of a related term, against 1 for the author's own


class Phrase(NamedTuple):
    """A noun phrase of a sentence, or an interest from the author's profile."""

    text: str
    sentence: str | None
    weight: float = 1.0


def load_bcca(resources: Resources, options: PaperOptions) -> Ranker:
    """Return BCCA's ranker, which searches with the phrases that `cascade` finds."""
    thesauri = load_thesauri(options, resources)
    classifiers = load_classifiers(Path(options.classifiers) if options.classifiers else None)

    def rankings(page: PageFeatures, profile: Profile) -> list[Ranking]:
        sentences = split_sentences(page.text)
        if not sentences:
            return []
        level, phrases = cascade(sentences, profile, classifiers)
        terms = [
            QueryTerm(term, *phrase) for phrase in phrases for term in TOKENIZER.terms(phrase.text)
        ]
        terms += _related_terms(phrases, thesauri)
        return [Ranking(level, partial(rank_by_words, terms, level))]

    return rankings


def load_pca(resources: Resources, options: PaperOptions) -> Ranker:
    """Return PCA's ranker, which searches with every term of the page and expands its nouns."""
    thesauri = load_thesauri(options, resources)

    def rankings(page: PageFeatures, _: Profile) -> list[Ranking]:
        sentences = split_sentences(page.text)
        terms = [
            QueryTerm(term, word, sentence)
            for sentence in sentences
            for word, term in TOKENIZER.words_and_terms(sentence)
        ]
        if thesauri:
            terms += _related_terms(_phrases_of(sentences), thesauri)
        return [Ranking("page", partial(rank_by_words, terms, "page"))]

    return rankings


def cascade(
    sentences: Sequence[str], profile: Profile, classifiers: Classifiers
) -> tuple[Level, list[Phrase]]:
    """Return the phrases of intentions; if none, of positive sentences; if none, of the profile."""
    if phrases := _phrases_of(filter(classifiers.intention, sentences)):
        return "intention", phrases
    subjective = filter(classifiers.identification, sentences)
    if phrases := _phrases_of(filter(classifiers.classification, subjective)):
        return "sentiment", phrases
    if profile.interests:
        return "profile", [Phrase(interest, None, weight) for interest, weight in profile.interests]
    return "page", []


def _phrases_of(sentences: Iterable[str]) -> list[Phrase]:
    return [Phrase(text, sentence) for sentence in sentences for text in noun_phrases(sentence)]


def _related_terms(phrases: Sequence[Phrase], thesauri: Sequence[Thesaurus]) -> list[QueryTerm]:
    return [
        QueryTerm(term, phrase.text, phrase.sentence, phrase.weight * EXPANSION_WEIGHT)
        for phrase in phrases
        for thesaurus in thesauri
        for term in dict.fromkeys(TOKENIZER.terms(" ".join(thesaurus.related_to(phrase.text))))
    ]
