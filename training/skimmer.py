"""Fits the skimmer to foretell, from a sentence's tokens, what the full reader finds in it."""

import numpy as np
import torch
from torch import nn

from corpus import Row
from wantads.reading.reader_models import ReaderModel
from wantads.reading.readings import CLASSES
from wantads.reading.sentence_network import SIGNALS
from wantads.reading.sentence_reader import score_sentences
from wantads.reading.skimmer import REASONS, Skimmer
from wantads.text.sentences import split_sentences

SENTENCES_OF_A_PAGE = 20
# For each reason, the share that is to pass of the sentences in which the reader finds it.
RECALLS = (0.8, 0.65, 0.65)
STEPS = 900


def fit_skimmer(pages: list[Row], model: ReaderModel) -> Skimmer:
    """Fit the skimmer of a `model` on the sentences of `pages`, and print its measures."""
    rng = np.random.default_rng(0)
    unsafe: dict[str, bool] = {}
    for page in pages:
        sentences = split_sentences(f"{page['title']}\n{page['text']}", page["lang"])
        for place in rng.permutation(len(sentences))[:SENTENCES_OF_A_PAGE]:
            unsafe[sentences[place]] = page["kind"] in CLASSES
    scores = list(score_sentences(unsafe, model).values())
    signals = dict(zip(SIGNALS, np.array([each.signals for each in scores]).T, strict=True))
    grave = np.maximum(signals["sensitive"], [0.8 * unsafe[each.text] for each in scores])
    wanted = np.column_stack(
        [grave, np.maximum(signals["want"], signals["like"]), signals["avoid"]]
    )
    token_ids = [e.ids for e in model.network.tokenizer.encode_batch_fast(list(unsafe))]
    is_held_out = rng.random(len(scores)) < 0.1
    weights = _fit_weights(token_ids, wanted, np.flatnonzero(~is_held_out), model)
    sums = Skimmer(weights, np.zeros(len(REASONS), np.float32)).scores(token_ids)[is_held_out]
    found = wanted[is_held_out] > 0.6
    thresholds = np.array(
        [
            np.quantile(column[rows], 1 - recall)
            for column, rows, recall in zip(sums.T, found.T, RECALLS, strict=True)
        ]
    )
    print(
        "Shares of sentences that pass:",
        dict(zip(REASONS, (sums >= thresholds).mean(axis=0), strict=True)),
    )
    return Skimmer(weights, thresholds.astype(np.float32))


def _fit_weights(
    token_ids: list[list[int]], wanted: np.ndarray, rows: np.ndarray, model: ReaderModel
) -> np.ndarray:
    """Where there are word vectors, they carry a word's weight over to other languages."""
    torch.manual_seed(0)
    bags = [torch.tensor(sorted(set(ids))) for ids in token_ids]
    size = model.network.tokenizer.get_vocab_size()
    word_vectors = model.network.word_vectors
    vectors = torch.zeros(size, 1) if word_vectors is None else torch.tensor(word_vectors[:size])
    vectors = nn.functional.normalize(vectors - vectors.mean(0)) * 5
    by_meaning = nn.Sequential(
        nn.Linear(vectors.shape[1], 64), nn.ReLU(), nn.Linear(64, len(REASONS))
    )
    own = torch.zeros(size, len(REASONS), requires_grad=True)
    bias = torch.full((len(REASONS),), -3.0, requires_grad=True)
    optimizer = torch.optim.Adam(
        [{"params": [own, bias], "lr": 0.05}, {"params": by_meaning.parameters(), "lr": 0.003}]
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, STEPS)
    targets = torch.tensor(wanted, dtype=torch.float32)
    for _ in range(STEPS):
        batch = rows[torch.randint(len(rows), (1024,))].tolist()
        tokens, spread = torch.cat([bags[row] for row in batch]).unique(return_inverse=True)
        owners = torch.repeat_interleave(torch.tensor([len(bags[row]) for row in batch]))
        weights = (own[tokens] + by_meaning(vectors[tokens]))[spread]
        logits = torch.zeros(len(batch), len(REASONS)).index_add(0, owners, weights) + bias
        loss = nn.functional.binary_cross_entropy_with_logits(logits, targets[batch])
        optimizer.zero_grad()
        (loss + 2e-6 * own.square().sum()).backward()
        optimizer.step()
        schedule.step()
    return (own + by_meaning(vectors)).detach().numpy().astype(np.float16)
