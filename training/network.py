"""A transformer with the reader's heads, and the loop that fits it."""

import copy
import random
import sys
import time
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from corpus import Example
from wantads.reading.readings import ROLES, SENTIMENTS

PRETRAINED = "sentence-transformers/all-MiniLM-L12-v2"
LAYERS = 10  # of its twelve: what fits into 30 MB as int8
BATCH_TOKENS = 1300
MAX_TOKENS = 200
TAGS = 1 + 2 * len(ROLES)  # outside, then "begins" and "continues" for each role
VERDICTS = 2 + len(SENTIMENTS)  # intent, sensitive, then the sentiments


@dataclass
class Tokens:
    """One tokenized sentence with the probabilities that the network should give it."""

    ids: list[int]
    verdicts: np.ndarray
    tags: np.ndarray
    labelled: bool = True
    vector: np.ndarray | None = None


class Network(nn.Module):
    """The pretrained transformer, with a head for each sentence and a head for each token."""

    def __init__(
        self, name: str = PRETRAINED, layers: int = LAYERS, revision: str = "main"
    ) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        self.body = AutoModel.from_pretrained(
            name,
            revision=revision,
            num_hidden_layers=layers,
            attention_probs_dropout_prob=0.0,
            attn_implementation="eager",  # twice as quick as the fused kind on a CPU
            add_pooling_layer=False,
        )
        width = self.body.config.hidden_size
        self.verdicts = nn.Linear(width, VERDICTS)
        self.tags = nn.Linear(width, TAGS)

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        """Return the outputs of the `heads` for a padded batch."""
        states = self.body(input_ids=ids, attention_mask=mask).last_hidden_state
        return self.heads(states, (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))

    def heads(self, states: Tensor, mean: Tensor) -> tuple[Tensor, ...]:
        """Return the sentence logits, the tag logits and the state."""
        return self.verdicts(mean), self.tags(states), mean

    def loss(self, outputs: tuple[Tensor, ...], rows: list[Tokens]) -> Tensor:
        """Return the loss of the `outputs` for those of the `rows` that are labelled."""
        labelled = torch.tensor([row.labelled for row in rows])
        verdicts, tags = outputs[0].float()[labelled], outputs[1].float()[labelled]
        wanted = torch.from_numpy(np.stack([row.verdicts for row in rows]))[labelled]
        wanted_tags = nn.utils.rnn.pad_sequence([torch.from_numpy(row.tags) for row in rows], True)
        flags = nn.functional.binary_cross_entropy_with_logits(
            verdicts[:, :2], wanted[:, :2], reduction="sum"
        )
        sentiment = -(wanted[:, 2:] * verdicts[:, 2:].log_softmax(-1)).sum()
        roles = -(wanted_tags[labelled] * tags.log_softmax(-1)).sum()
        return (flags + sentiment + 0.4 * roles) / 40

    def tokenize(self, examples: list[Example]) -> list[Tokens]:
        """Tokenize `examples`, and turn their labels into probabilities."""
        encoded = self.tokenizer(
            [example.text for example in examples],
            truncation=True,
            max_length=MAX_TOKENS,
            return_offsets_mapping=True,
        )
        return [
            Tokens(ids, _gold_verdicts(example), _gold_tags(example, offsets), example.labelled)
            for example, ids, offsets in zip(
                examples, encoded["input_ids"], encoded["offset_mapping"], strict=True
            )
        ]


def _gold_verdicts(example: Example) -> np.ndarray:
    sentiments = [example.sentiment == name for name in SENTIMENTS]
    return np.array([example.intent, example.sensitive, *sentiments], np.float32)


def _gold_tags(example: Example, offsets: list[tuple[int, int]]) -> np.ndarray:
    tags = np.zeros(len(offsets), int)
    for start, end, role in example.spans:
        inside = [i for i, (left, right) in enumerate(offsets) if left < end and right > start]
        tags[inside] = 2 + 2 * ROLES.index(role)
        tags[inside[:1]] -= 1
    return np.eye(TAGS, dtype=np.float32)[tags]


def batches_of(rows: list[Tokens], rng: random.Random) -> list[list[Tokens]]:
    """Group sentences of similar length, so that little is spent on padding."""
    batches: list[list[Tokens]] = [[]]
    for row in sorted(rows, key=lambda row: len(row.ids) + rng.random()):
        if (len(batches[-1]) + 1) * len(row.ids) > BATCH_TOKENS:
            batches.append([])
        batches[-1].append(row)
    rng.shuffle(batches)
    return batches


def padded(rows: list[Tokens], pad: int) -> tuple[Tensor, Tensor]:
    """Return the ids of `rows`, filled up with the token `pad`, and the mask of the real ones."""
    ids = nn.utils.rnn.pad_sequence([torch.tensor(row.ids) for row in rows], True, pad)
    return ids, (ids != pad).long()


def fit_network(examples: list[Example]) -> Network:
    """Return a network that is fitted on `examples`, in two stages."""
    torch.manual_seed(0)
    network = Network()
    fit(network, [network.tokenize([e for e in examples if e.group != "plans"])] * 4, rate=1.5e-4)
    return lean_to_diaries(network, examples)


def lean_to_diaries(network: Network, examples: list[Example]) -> Network:
    """Fit `network` further on a sample of `examples` that favours diaries, and return it.

    Forums mostly ask for things, and diaries mostly plan them. The sample has enough of the other
    sentences that they aren't forgotten. The new weights are averaged with those from before.
    """
    torch.manual_seed(1)
    first = copy.deepcopy(network.state_dict())
    rng = random.Random(1)
    shares = {"plans": 1.0, "written": 0.6, "forum": 0.5, "more forum": 0.15}
    samples = [[e for e in examples if rng.random() < shares[e.group]] for _ in range(2)]
    fit(network, [network.tokenize(sample) for sample in samples], rate=1e-4)
    network.load_state_dict(
        {name: (first[name] + w) / 2 for name, w in network.state_dict().items()}
    )
    return network


def fit(network: Network, epochs: list[list[Tokens]], rate: float) -> None:
    """Fit `network` in place on the examples of each of `epochs`, at the peak learning `rate`."""
    rng = random.Random(0)
    steps = [batch for rows in epochs for batch in batches_of(rows, rng)]
    body = [weights for weights in network.body.parameters() if weights.requires_grad]
    heads = [weights for name, weights in network.named_parameters() if not name.startswith("body")]
    optimizer = torch.optim.AdamW(
        [{"params": body}, {"params": heads, "lr": 1e-3}], lr=rate, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.05 * len(steps)), 1 - step / len(steps))
    )
    network.train()
    started = time.monotonic()
    losses = []
    for step, rows in enumerate(steps, 1):
        with torch.autocast("cpu", torch.bfloat16):
            outputs = network(*padded(rows, network.tokenizer.pad_token_id))
        loss = network.loss(outputs, rows)
        loss.backward()
        nn.utils.clip_grad_norm_(body + heads, 2.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 100 == 0:
            minutes = (time.monotonic() - started) / 60
            mean = np.mean(losses[-100:])
            print(f"step {step}/{len(steps)}, loss {mean:.3f}, {minutes:.1f} min", file=sys.stderr)
    network.eval()
