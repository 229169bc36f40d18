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
from blend import fit_blend
from guard import fit_guard
from thresholds import chosen_thresholds, f1s
from wantads.foundation import saved
from wantads.matching import blend, expansion
from wantads.matching.query import queries_of
from wantads.reading import guard, neural, svm
from wantads.reading.labelling import Labelled
from wantads.reading.pages import read_pages, score_sentences
from wantads.tables.pages import Page, prepare
from wantads.text.encoder import encoder_from
from wordnet import write_nouns

WORDNET = Path("/usr/share/wordnet")  # Debian's wordnet-base


def build_network(data: Path) -> None:
    from export import export
    from network import fitted

    export(fitted([e for e in corpus.labelled_sentences(data) if not e.held_out]), neural.WEIGHTS)


def build_thresholds(data: Path) -> None:
    held_out = [example for example in corpus.labelled_sentences(data) if example.held_out]
    by_text = score_sentences({example.text for example in held_out})
    scores = [by_text[example.text] for example in held_out]
    chosen = chosen_thresholds(held_out, scores)
    (neural.WEIGHTS / "thresholds.json").write_text(json.dumps(asdict(chosen), indent=1) + "\n")
    print(chosen, f1s(held_out, [neural.decide(each, chosen) for each in scores]))


def build_pages(data: Path) -> None:
    """The guard, then the blend, which learns from the guard's answers out of fold."""
    labelled = corpus.labelled_pages(data)
    found = read_pages(
        [prepare(Page(page["text"], page["title"], page["id"])) for page in labelled]
    )
    pages = [page for page, read in zip(labelled, found, strict=True) if read.scores]
    reads = [read for read in found if read.scores]
    fitted, outlooks = fit_guard(pages, [read.scores for read in reads])
    saved.replace(fitted, neural.WEIGHTS / "guard", guard.VERSION)
    # A sensitive page's labels say that no ad is welcome, which is the guard's business.
    kept = [
        (page | {"guarded": outlook[0] >= fitted.threshold}, replace(read, outlook=outlook))
        for page, read, outlook in zip(pages, reads, outlooks, strict=True)
        if page["kind"] != "sensitive"
    ]
    queries = queries_of([read for _, read in kept], encoder_from())
    fitted_blend = fit_blend(
        [page for page, _ in kept], queries, corpus.labelled_ads(data), encoder_from()
    )
    saved.replace(fitted_blend, blend.WEIGHTS / "blend", blend.VERSION)


def build_svms(data: Path) -> None:
    examples = corpus.labelled_sentences(data) + corpus.review_sentences(data)
    sentences = [Labelled(e.text, e.intent, e.sentiment) for e in examples]
    svm.fit_classifiers(sentences)[0].save(neural.WEIGHTS / "classifiers")


STEPS = {
    "network": build_network,
    "thresholds": build_thresholds,
    "pages": build_pages,
    "svms": build_svms,
    "wordnet": lambda _: write_nouns(WORDNET, expansion.WORDNET),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("steps", nargs="*", default=list(STEPS), help=f"of {', '.join(STEPS)}")
    arguments = parser.parse_args()
    for step in arguments.steps:
        STEPS[step](arguments.data)
