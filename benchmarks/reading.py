"""Reading sentences on one thread, beside the same network under PyTorch. Needs `.[training]`."""

from benchmarks.common import data_folder, one_thread, page_texts, race, show

one_thread()

import sys
from pathlib import Path

import torch

from wantads.reading.reader_models import ENGLISH_MODEL
from wantads.reading.sentence_network import apply_thresholds
from wantads.reading.sentence_reader import score_sentences
from wantads.text.sentences import split_sentences

sys.path.append(str(Path(__file__).parent.parent / "training"))
from network import Network


def under_pytorch(network, sentences, batch):
    """Speed doesn't depend on the weights, so the pretrained ones stand in for the fitted."""
    by_length = sorted(sentences, key=len)
    with torch.inference_mode():
        for start in range(0, len(by_length), batch):
            tokens = network.tokenizer(
                by_length[start : start + batch], padding=True, return_tensors="pt"
            )
            network(tokens["input_ids"], tokens["attention_mask"])


def main():
    pages = page_texts(data_folder(__doc__))[::10]
    sentences = list(dict.fromkeys(s for page in pages for s in split_sentences(page)))
    network = Network().eval()
    readers = {
        "wantads": lambda: [
            apply_thresholds(s, ENGLISH_MODEL.thresholds)
            for s in score_sentences(sentences).values()
        ],
        "PyTorch, batches of 16 by length": lambda: under_pytorch(network, sentences, 16),
        "PyTorch, one a call": lambda: under_pytorch(network, sentences, 1),
    }
    show("A sentence", race(readers, rounds=2), per=len(sentences), unit="ms")


if __name__ == "__main__":
    main()
