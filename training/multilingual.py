"""Fits the network for other languages than English, which both reads and embeds.

It learns the reader's labels, and to give the vector that the English encoder gives the English
text. One index of ads therefore serves every language. Its word vectors stay as they were
published, so the package need not ship them.
"""

import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import Ridge
from torch import Tensor, nn

import corpus
from corpus import Example
from network import Network, Tokens, batches_of, fit, padded
from wantads.text.encoder import DIMENSIONS, Encoder
from wantads.text.multilingual import PRETRAINED, REVISION
from wantads.text.outline import headings_of, key_words
from wantads.text.sentences import split_sentences

FROZEN_LAYERS = 3  # the lowest layers know most about single languages
EMBEDDING_WEIGHT = 8.0
OPENING = 700  # characters
REPEATS_OF_TRANSLATIONS = 4


class MultilingualNetwork(Network):
    """The reader's heads, and one more that maps the mean state into the encoder's space."""

    def __init__(self) -> None:
        super().__init__(PRETRAINED, layers=12, revision=REVISION)
        self.embedding = nn.Linear(self.body.config.hidden_size, DIMENSIONS)
        self.body.embeddings.requires_grad_(False)
        self.body.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0  # the English encoder's vectors are exact targets

    def heads(self, states: Tensor, mean: Tensor) -> tuple[Tensor, ...]:
        """Return the sentence logits, the tag logits, the state and the embedding.

        The mean must keep the subject, so the verdicts come from the opening token.
        """
        opening = states[:, 0]
        state = torch.cat([mean, opening], dim=-1)
        return self.verdicts(opening), self.tags(states), state, self.embedding(mean)

    def loss(self, outputs: tuple[Tensor, ...], rows: list[Tokens]) -> Tensor:
        """Return the reader's loss, plus the distance from the English encoder's vectors."""
        wanted = torch.from_numpy(np.stack([row.vector for row in rows]))
        cosines = nn.functional.cosine_similarity(outputs[3].float(), wanted)
        # A text counts by its length, or single words would outweigh whole paragraphs.
        weight = EMBEDDING_WEIGHT * (len(rows[0].ids) / 20) ** 0.5
        return super().loss(outputs, rows) + weight * (1 - cosines).sum() / 40


def fit_multilingual(data: Path, encoder: Encoder) -> MultilingualNetwork:
    """Return a network that is fitted on the English texts of `data` and on the translations."""
    torch.manual_seed(0)
    rng = random.Random(0)
    network = MultilingualNetwork()

    def tokens(examples: list[Example]) -> list[Tokens]:
        vectors = encoder.embed([example.english or example.text for example in examples])
        rows = network.tokenize(examples)
        return [replace(row, vector=vector) for row, vector in zip(rows, vectors, strict=True)]

    sentences = tokens([e for e in corpus.labelled_sentences(data) if not e.held_out])
    translated = tokens([e for e in corpus.translations(data) if not e.held_out])
    topical = tokens([Example(text, labelled=False) for text in _topical_texts(data, rng)])
    _start_embedding_head(network, rng.sample(topical, 3000) + rng.sample(translated, 3000))
    epochs = [
        rng.sample(sentences, len(sentences) // 3)
        + rng.sample(topical, len(topical) // 3)
        + translated
        for _ in range(REPEATS_OF_TRANSLATIONS)
    ]
    fit(network, epochs, rate=1.5e-4)
    return network


def _topical_texts(data: Path, rng: random.Random) -> list[str]:
    """Return English texts of every kind that is embedded, apart from a post's sentences."""
    texts = [ad["text"] for ad in corpus.labelled_ads(data)] * 2
    texts += {
        example.text[start:end]
        for example in corpus.labelled_sentences(data)
        for start, end, _ in example.spans
    }
    pages = corpus.unlabelled_articles(data) + rng.sample(
        list(corpus.forum_posts(data).values()), 2000
    )
    for page in pages:
        text = f"{page['title']}\n{page['text']}"
        texts += [page["title"], text[:OPENING], ", ".join(key_words(text, "en"))]
        if "type" in page:
            sentences = split_sentences(text)
            texts += [*headings_of(text)[:2], *rng.sample(sentences, min(len(sentences), 6))]
    return sorted(text for text in texts if re.search(r"\w", text))


def _start_embedding_head(network: MultilingualNetwork, rows: list[Tokens]) -> None:
    """Begin from the best linear map, so that the first steps don't scramble the languages."""
    network.eval()
    means, wanted = [], []
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        for batch in batches_of(rows, random.Random(0)):
            state = network(*padded(batch, network.tokenizer.pad_token_id))[2]
            means.append(state[:, : network.embedding.in_features].float().numpy())
            wanted += [row.vector for row in batch]
    # Longer vectors keep the optimizer's steps small beside the weights.
    ridge = Ridge(alpha=5.0).fit(np.concatenate(means), 10 * np.array(wanted))
    network.embedding.weight.data = torch.tensor(ridge.coef_, dtype=torch.float32)
    network.embedding.bias.data = torch.tensor(ridge.intercept_, dtype=torch.float32)
