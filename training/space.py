"""Fits the adjusted space in which posts and ads are compared."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wantads.core.arrays import unit_rows
from wantads.core.dense_layers import Linear
from wantads.matching.default.adjusted_space import AdjustedSpace, SideMap, part_features
from wantads.matching.default.page_query import PageQuery
from wantads.text.encoder import DIMENSIONS

HIDDEN = 256
# These keep the maps close to the identity. Less gains on known subjects, and loses on new ones.
LINEAR_DECAY = 0.05
CORRECTION_DECAY = 0.02
NOISE = 0.035  # added to each dimension, since a topic has few ads
_PAGE_SIDE, _AD_SIDE = 1, 2


@dataclass
class Pairs:
    """Which ads each page welcomes and rules out."""

    queries: list[PageQuery]
    ads: np.ndarray
    topics: np.ndarray
    good: np.ndarray
    bad: np.ndarray
    weights: np.ndarray  # of the pages

    def subset(self, pages: np.ndarray, ads: np.ndarray) -> "Pairs":
        """Return the pairs among the pages and ads that the masks `pages` and `ads` keep."""
        queries = [query for query, kept in zip(self.queries, pages, strict=True) if kept]
        cells = np.ix_(pages, ads)
        return Pairs(
            queries,
            self.ads[ads],
            self.topics[ads],
            self.good[cells],
            self.bad[cells],
            self.weights[pages],
        )


def fit_space(pairs: Pairs, steps: int = 260) -> AdjustedSpace:
    """Fit the space on `pairs`.

    The loss is a softmax over the ads, for what a page wants and for what it rules out. A third
    part pulls the ads of one topic together.
    """
    torch.manual_seed(0)
    features = [torch.tensor(part_features(query)) for query in pairs.queries]
    vectors = [torch.tensor(query.vectors) for query in pairs.queries]
    ads, topics = torch.tensor(pairs.ads), torch.tensor(pairs.topics)
    labels = torch.tensor(np.stack([pairs.good, pairs.bad], axis=1)).float()
    labelled = labels.sum((1, 2)).nonzero()[:, 0]
    labelled = labelled.repeat_interleave(torch.tensor(pairs.weights)[labelled])
    maps = _Maps()
    attention = torch.zeros(features[0].shape[1], 2, requires_grad=True)
    is_state = torch.arange(len(attention)) >= len(attention) - pairs.queries[0].states.shape[1]
    attention_scale = torch.where(is_state, 1.0, 8.0)[:, None]
    groups = [
        {"params": [maps.linear, maps.bias, maps.correction, attention], "lr": 5e-3},
        {"params": [maps.hidden, maps.hidden_bias], "lr": 3e-2},
    ]
    optimizer = torch.optim.Adam(groups)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    for _ in range(steps):
        batch = labelled[torch.randint(len(labelled), (384,))].tolist()
        owner = torch.repeat_interleave(torch.tensor([len(vectors[i]) for i in batch]))
        say = (torch.cat([features[i] for i in batch]) @ (attention * attention_scale)).exp()
        weighted = say[:, :, None] * torch.cat([vectors[i] for i in batch])[:, None, :]
        summaries = torch.zeros(len(batch), 2, DIMENSIONS).index_add(0, owner, weighted)
        sample = torch.randperm(len(ads))[:1200]
        adjusted = maps(ads[sample], _AD_SIDE)
        similarity = maps(functional.normalize(summaries, dim=-1), _PAGE_SIDE) @ adjusted.T
        same_topic = (topics[sample][:256, None] == topics[sample]).float().fill_diagonal_(0)
        loss = (
            _softmax_loss(similarity[:, 0], labels[batch, 0][:, sample])
            + 0.4 * _softmax_loss(similarity[:, 1], labels[batch, 1][:, sample])
            + 0.5 * _softmax_loss((adjusted[:256] @ adjusted.T).fill_diagonal_(-9), same_topic)
            + maps.penalty()
            + 0.03 * attention.square().sum()
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()

    def centres(rows: np.ndarray) -> np.ndarray:
        means = [rows[pairs.topics == topic].mean(axis=0) for topic in np.unique(pairs.topics)]
        return unit_rows(np.array(means))

    space = AdjustedSpace(
        hidden=Linear(maps.hidden.detach().numpy(), maps.hidden_bias.detach().numpy()),
        page_side=maps.export(_PAGE_SIDE),
        ad_side=maps.export(_AD_SIDE),
        attention=Linear((attention * attention_scale).detach().numpy(), np.zeros(2, np.float32)),
        landmarks=np.empty(0, np.float32),
        plain_landmarks=centres(pairs.ads),
    )
    return replace(space, landmarks=centres(space.ads(pairs.ads)))


class _Maps(nn.Module):
    """Both sides' maps. Each array has a part that they share, and then one for each side."""

    def __init__(self) -> None:
        super().__init__()
        self.linear = nn.Parameter(torch.zeros(3, DIMENSIONS, DIMENSIONS))
        self.bias = nn.Parameter(torch.zeros(3, DIMENSIONS))
        self.hidden = nn.Parameter(0.5 * torch.randn(DIMENSIONS, HIDDEN))
        self.hidden_bias = nn.Parameter(torch.full((HIDDEN,), -0.3))
        self.correction = nn.Parameter(torch.zeros(3, HIDDEN, DIMENSIONS))

    def forward(self, rows: Tensor, side: int) -> Tensor:
        rows = functional.normalize(rows + NOISE * torch.randn_like(rows), dim=-1)
        weights, bias, correction = self._of_side(side)
        hidden = torch.relu(rows @ self.hidden + self.hidden_bias)
        return functional.normalize(rows @ weights + bias + hidden @ correction, dim=-1)

    def penalty(self) -> Tensor:
        linear = self.linear.square().sum() + self.bias.square().sum()
        return LINEAR_DECAY * linear + CORRECTION_DECAY * self.correction.square().sum()

    def export(self, side: int) -> SideMap:
        weights, bias, correction = (each.detach().numpy() for each in self._of_side(side))
        return SideMap(Linear(weights, bias), correction)

    def _of_side(self, side: int) -> tuple[Tensor, Tensor, Tensor]:
        weights = torch.eye(DIMENSIONS) + self.linear[0] + self.linear[side]
        return weights, 0.3 * self.bias[side], 0.3 * (self.correction[0] + self.correction[side])


def _softmax_loss(cosines: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    counts = wanted.sum(1)
    losses = -((16 * cosines).log_softmax(1) * wanted).sum(1) / counts.clamp(min=1)
    return losses.sum() / (counts > 0).sum().clamp(min=1)
