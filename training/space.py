"""Fits the adjusted space in which posts and ads are compared."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from wantads.core.arrays import unit_rows
from wantads.core.dense_layers import Linear
from wantads.matching.default.adjusted_space import AdjustedSpace, part_features
from wantads.matching.default.page_query import PageQuery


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


def fit_space(pairs: Pairs, decay: float = 0.02, steps: int = 260) -> AdjustedSpace:
    """Fit the space on `pairs`.

    The loss is a softmax over the ads, for what a page wants and for what it rules out. A third
    part pulls the ads of one topic together. `decay` keeps the maps close to the identity.
    """
    torch.manual_seed(0)
    features = [torch.tensor(part_features(query)) for query in pairs.queries]
    vectors = [torch.tensor(query.vectors) for query in pairs.queries]
    ads, topics = torch.tensor(pairs.ads), torch.tensor(pairs.topics)
    labels = torch.tensor(np.stack([pairs.good, pairs.bad], axis=1)).float()
    labelled = labels.sum((1, 2)).nonzero()[:, 0]
    labelled = labelled.repeat_interleave(torch.tensor(pairs.weights)[labelled])
    maps = torch.zeros(3, 385, 384, requires_grad=True)  # shared, page side, ad side
    attention = torch.zeros(features[0].shape[1], 2, requires_grad=True)
    state_size = pairs.queries[0].states.shape[1]
    attention_scale = torch.where(
        torch.arange(len(attention)) < len(attention) - state_size, 8.0, 1.0
    )[:, None]
    optimizer = torch.optim.Adam([maps, attention], 5e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)

    def side(index: int) -> tuple[torch.Tensor, torch.Tensor]:
        return torch.eye(384) + maps[0, 1:] + maps[index, 1:], 0.3 * maps[index, 0]

    def mapped(rows: torch.Tensor, index: int) -> torch.Tensor:
        weights, bias = side(index)
        return functional.normalize(rows @ weights + bias, dim=-1)

    for _ in range(steps):
        batch = labelled[torch.randint(len(labelled), (384,))].tolist()
        owner = torch.repeat_interleave(torch.tensor([len(vectors[i]) for i in batch]))
        say = (torch.cat([features[i] for i in batch]) @ (attention * attention_scale)).exp()
        weighted = say[:, :, None] * torch.cat([vectors[i] for i in batch])[:, None, :]
        summaries = torch.zeros(len(batch), 2, 384).index_add(0, owner, weighted)
        sample = torch.randperm(len(ads))[:1200]
        adjusted = mapped(ads[sample], 2)
        similarity = mapped(functional.normalize(summaries, dim=-1), 1) @ adjusted.T
        same_topic = (topics[sample][:256, None] == topics[sample]).float().fill_diagonal_(0)
        loss = (
            _softmax_loss(similarity[:, 0], labels[batch, 0][:, sample])
            + 0.4 * _softmax_loss(similarity[:, 1], labels[batch, 1][:, sample])
            + 0.5 * _softmax_loss((adjusted[:256] @ adjusted.T).fill_diagonal_(-9), same_topic)
            + decay * maps.square().sum()
            + 0.03 * attention.square().sum()
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    page_side, ad_side = (Linear(*(each.detach().numpy() for each in side(i))) for i in (1, 2))
    weights = (attention * attention_scale).detach().numpy()
    adjusted_ads = unit_rows(ad_side(pairs.ads))
    centres = [
        adjusted_ads[pairs.topics == topic].mean(axis=0) for topic in np.unique(pairs.topics)
    ]
    attention_layer = Linear(weights, np.zeros(2, np.float32))
    return AdjustedSpace(page_side, ad_side, attention_layer, unit_rows(np.array(centres)))


def _softmax_loss(cosines: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    counts = wanted.sum(1)
    losses = -((16 * cosines).log_softmax(1) * wanted).sum(1) / counts.clamp(min=1)
    return losses.sum() / (counts > 0).sum().clamp(min=1)
