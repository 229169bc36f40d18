"""Rebuilds every weight that the package ships. See docs/model-card.md.

Usage: python training/build.py DATA [STEP...]
"""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

import corpus
from blend import fit_relevance_model
from guard import fit_guard
from part_of_speech import write_lexicon
from thresholds import choose_thresholds, f1_scores
from wantads.core import saved_arrays
from wantads.matching.default import relevance_model
from wantads.matching.default.page_query import build_queries
from wantads.matching.paper import term_expansion
from wantads.reading import guard, sentence_network
from wantads.reading.page_reader import read_pages, score_sentences
from wantads.reading.paper import svm_classifiers
from wantads.reading.paper.weak_labels import LabelledSentence
from wantads.text.encoder import shared_encoder
from wantads.text.page import Page, plain_page
from wantads.text.part_of_speech import LEXICON_FILE
from wordnet import write_nouns

WORDNET = Path("/usr/share/wordnet")  # Debian's wordnet-base


def build_network(data: Path) -> None:
    """Fit the reader's network on the sentences in the folder `data`, and export it."""
    from export import export
    from network import fit_network

    export(
        fit_network([e for e in corpus.labelled_sentences(data) if not e.held_out]),
        sentence_network.WEIGHTS,
    )


def build_thresholds(data: Path) -> None:
    """Choose the reader's thresholds on the held-out sentences of `data`, and save them."""
    held_out = [example for example in corpus.labelled_sentences(data) if example.held_out]
    by_text = score_sentences({example.text for example in held_out})
    scores = [by_text[example.text] for example in held_out]
    chosen = choose_thresholds(held_out, scores)
    (sentence_network.WEIGHTS / "thresholds.json").write_text(
        json.dumps(asdict(chosen), indent=1) + "\n"
    )
    print(
        chosen,
        f1_scores(held_out, [sentence_network.apply_thresholds(each, chosen) for each in scores]),
    )


def build_pages(data: Path) -> None:
    """Fit and save the guard, and then the relevance model, which uses its out-of-fold answers."""
    labelled = corpus.labelled_pages(data)
    results = read_pages(
        [plain_page(Page(page["text"], page["title"], page["id"])) for page in labelled]
    )
    pages = [page for page, read in zip(labelled, results, strict=True) if read.scores]
    reads = [read for read in results if read.scores]
    fitted, outlooks = fit_guard(pages, [read.scores for read in reads])
    saved_arrays.replace(fitted, sentence_network.WEIGHTS / "guard", guard.VERSION)
    # A sensitive page's labels say that no ad is welcome, which is the guard's business.
    kept = [
        (page | {"guarded": outlook[0] >= fitted.threshold}, replace(read, outlook=outlook))
        for page, read, outlook in zip(pages, reads, outlooks, strict=True)
        if page["kind"] != "sensitive"
    ]
    queries = build_queries([read for _, read in kept], shared_encoder())
    model = fit_relevance_model(
        [page for page, _ in kept], queries, corpus.labelled_ads(data), shared_encoder()
    )
    saved_arrays.replace(model, relevance_model.WEIGHTS / "blend", relevance_model.VERSION)


def build_svms(data: Path) -> None:
    """Fit and save the blogger paper's SVMs, on the sentences and reviews of `data`."""
    examples = corpus.labelled_sentences(data) + corpus.review_sentences(data)
    sentences = [LabelledSentence(e.text, e.intent, e.sentiment) for e in examples]
    svm_classifiers.fit_classifiers(sentences)[0].save(sentence_network.WEIGHTS / "classifiers")


STEPS = {
    "network": build_network,
    "thresholds": build_thresholds,
    "pages": build_pages,
    "svms": build_svms,
    "wordnet": lambda _: write_nouns(WORDNET, term_expansion.WORDNET),
    "lexicon": lambda _: write_lexicon(WORDNET, LEXICON_FILE),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("steps", nargs="*", default=list(STEPS), help=f"of {', '.join(STEPS)}")
    arguments = parser.parse_args()
    for step in arguments.steps:
        STEPS[step](arguments.data)
