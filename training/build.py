"""Rebuilds every weight that the package ships. See docs/model-card.md.

Usage: python training/build.py DATA [STEP...]
"""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import argparse
import json
from dataclasses import asdict, replace
from functools import partial
from itertools import groupby
from pathlib import Path

import corpus
from blend import fit_relevance_model
from english_words import write_english_words
from guard import blank_guard, fit_guard
from part_of_speech import write_lexicon
from skimmer import fit_skimmer
from thresholds import choose_thresholds, f1_scores
from wantads.core import saved_arrays
from wantads.matching.default import relevance_model
from wantads.matching.default.page_query import build_query
from wantads.matching.paper import term_expansion
from wantads.reading import guard, sentence_network, skimmer
from wantads.reading.page_reader import read_pages
from wantads.reading.paper import svm_classifiers
from wantads.reading.paper.weak_labels import LabelledSentence
from wantads.reading.reader_models import ENGLISH_MODEL, MULTILINGUAL_MODEL, ReaderModel
from wantads.reading.readings import CLASSES
from wantads.reading.sentence_reader import score_sentences
from wantads.text.encoder import shared_encoder
from wantads.text.multilingual import LAYERS_FILE
from wantads.text.page import Page, plain_page
from wantads.text.part_of_speech import LEXICON_FILE
from wordnet import write_nouns

WORDNET = Path("/usr/share/wordnet")  # Debian's wordnet-base


def build_network(data: Path, model: ReaderModel) -> None:
    """Fit the `model`'s network on the sentences in the folder `data`, and export it."""
    from export import export_english, export_multilingual
    from multilingual import fit_multilingual
    from network import fit_network

    if model.is_multilingual:
        export_multilingual(fit_multilingual(data, shared_encoder()), LAYERS_FILE)
    else:
        examples = [e for e in corpus.labelled_sentences(data) if not e.held_out]
        export_english(fit_network(examples), model.folder)


def build_thresholds(data: Path, model: ReaderModel) -> None:
    """Choose the `model`'s thresholds on the held-out sentences of `data`, and save them."""
    examples = (
        corpus.translations(data) if model.is_multilingual else corpus.labelled_sentences(data)
    )
    held_out = [example for example in examples if example.held_out and example.labelled]
    by_text = score_sentences((example.text for example in held_out), model)
    scores = [by_text[example.text] for example in held_out]
    chosen = choose_thresholds(held_out, scores)
    (model.folder / "thresholds.json").write_text(json.dumps(asdict(chosen), indent=1) + "\n")
    verdicts = [sentence_network.apply_thresholds(each, chosen) for each in scores]
    print(chosen, len(held_out), f1_scores(held_out, verdicts))


def build_skimmer(data: Path, model: ReaderModel) -> None:
    """Fit and save the `model`'s skimmer, on the labelled pages of `data`."""
    fitted = fit_skimmer(_pages_for(data, model), model)
    saved_arrays.replace(fitted, model.folder / "skimmer", skimmer.VERSION)


def build_pages(data: Path, model: ReaderModel) -> None:
    """Fit and save the guard, and then the relevance model, which uses its out-of-fold answers."""
    encoder = shared_encoder()
    model.guard = blank_guard(model)
    pages, reads = [], []
    for language, group in groupby(_pages_for(data, model), key=lambda page: page["lang"]):
        labelled = list(group)
        plain = [plain_page(Page(page["text"], page["title"], page["id"])) for page in labelled]
        results = read_pages(plain, encoder, language=language, model=model)
        pages += [page for page, read in zip(labelled, results, strict=True) if read.scores]
        reads += [read for read in results if read.scores]
    fitted, pages = fit_guard(pages, reads, model)
    saved_arrays.replace(fitted, model.folder / "guard", guard.VERSION)
    # A sensitive page's labels say that no ad is welcome, which is the guard's business.
    kept = [
        place for place, page in enumerate(pages) if page["kind"] not in ("sensitive", *CLASSES)
    ]
    queries = [build_query(replace(reads[i], outlook=pages[i]["outlook"]), encoder) for i in kept]
    relevance = fit_relevance_model([pages[i] for i in kept], queries, _ads_for(data, model))
    saved_arrays.replace(relevance, relevance_model.WEIGHTS / model.name, relevance_model.VERSION)


def build_svms(data: Path) -> None:
    """Fit and save the blogger paper's SVMs, on the sentences and reviews of `data`."""
    examples = corpus.labelled_sentences(data) + corpus.review_sentences(data)
    sentences = [LabelledSentence(e.text, e.intent, e.sentiment) for e in examples]
    svm_classifiers.fit_classifiers(sentences)[0].save(sentence_network.WEIGHTS / "classifiers")


def _pages_for(data: Path, model: ReaderModel) -> list[corpus.Row]:
    """The multilingual model learns from the English pages too, which have most of the labels."""
    pages = sorted(corpus.labelled_pages(data), key=lambda page: page["lang"])
    return [page for page in pages if model.is_multilingual or page["lang"] == "en"]


def _ads_for(data: Path, model: ReaderModel) -> list[corpus.Row]:
    """Return the training ads with their vectors. A foreign page meets ads in any language."""
    ads = corpus.labelled_ads(data)
    vectors = shared_encoder().embed([ad["text"] for ad in ads])
    if model.is_multilingual:
        translated = corpus.translated_ads(data)
        more = shared_encoder().embed([ad["text"] for ad in translated], multilingual=True)
        ads, vectors = ads + translated, [*vectors, *more]
    return [ad | {"vector": vector} for ad, vector in zip(ads, vectors, strict=True)]


_STEPS_OF_A_MODEL = {
    "network": build_network,
    "thresholds": build_thresholds,
    "skimmer": build_skimmer,
    "pages": build_pages,
}
STEPS = {
    **{
        f"{model.name}-{name}": partial(step, model=model)
        for model in (ENGLISH_MODEL, MULTILINGUAL_MODEL)
        for name, step in _STEPS_OF_A_MODEL.items()
    },
    "svms": build_svms,
    "wordnet": lambda _: write_nouns(WORDNET, term_expansion.WORDNET),
    "english-words": lambda _: write_english_words(),
    "lexicon": lambda _: write_lexicon(WORDNET, LEXICON_FILE),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("steps", nargs="*", default=list(STEPS), help=f"of {', '.join(STEPS)}")
    arguments = parser.parse_args()
    for step in arguments.steps:
        STEPS[step](arguments.data)
