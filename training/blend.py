"""Fits the relevance model: its judge, its floor and its veto.

The space is cross-fitted: the judge learns from pages and ads that the space behind their
features never saw, and the thresholds come from pages that the judge never saw.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from corpus import FOLDS, Row, folds_of
from space import Pairs, fit_space
from wantads.core.arrays import sigmoid
from wantads.core.dense_layers import Linear, Perceptron
from wantads.matching.default.page_query import PageQuery
from wantads.matching.default.relevance_model import (
    RelevanceModel,
    gather_evidence,
    plainly_ruled_out,
    retrieve_rows,
)
from wantads.matching.index.ad_columns import Ad
from wantads.matching.index.inventory import Inventory, Segment
from wantads.matching.index.vector_index import VectorIndex
from wantads.text.encoder import Encoder

SHORTLIST = 40
IDLE_PAGES_FILLED = 0.56  # of the forum pages that want nothing; the guard stops some of them
VETO_COST = 0.025  # the share of forum pages that may lose a welcome first ad to the veto
REAL_DISLIKE_WEIGHT = 3.0  # real posts rule things out rarely, and less plainly than written ones


@dataclass
class Shortlist:
    """The ads retrieved for one page: their features, their labels, and the veto by cosine."""

    page: Row
    features: np.ndarray
    good: np.ndarray
    bad: np.ndarray
    plainly_ruled_out: np.ndarray


def fit_relevance_model(
    pages: list[Row], queries: list[PageQuery], ads: list[Row], encoder: Encoder
) -> RelevanceModel:
    """Fit the model on labelled `pages`, their `queries` and `ads`, and print its measures."""
    pairs, records = build_pairs(pages, queries, ads, encoder)
    shortlists = cross_fitted_shortlists(pages, pairs, records)
    logits = out_of_fold_logits(shortlists)
    floor, veto = choose_thresholds(shortlists, logits)
    for group, figures in measure_groups(shortlists, logits, floor, veto).items():
        print(group, {name: round(value, 3) for name, value in figures.items()})
    return RelevanceModel(fit_space(pairs), fit_judge(shortlists), floor, veto)


def build_pairs(
    pages: list[Row], queries: list[PageQuery], ads: list[Row], encoder: Encoder
) -> tuple[Pairs, list[Ad]]:
    """Return which of `ads` each of `pages` welcomes and rules out, and the ads as records."""
    records = [Ad(str(row), ad["title"], ad["description"]) for row, ad in enumerate(ads)]
    topics = np.array([ad["topic"] for ad in ads])
    good, bad = (
        np.array([np.isin(topics, page[key]) for page in pages]) for key in ("good", "bad")
    )
    vectors = encoder.embed([ad.gist for ad in records])
    return Pairs(queries, vectors, np.unique(topics, return_inverse=True)[1], good, bad), records


def cross_fitted_shortlists(pages: list[Row], pairs: Pairs, ads: list[Ad]) -> list[Shortlist]:
    """Retrieve `ads` for `pages` fold by fold, in a space fitted on the other folds."""
    page_folds = folds_of(pages)
    ad_folds = np.empty(len(ads), int)
    ad_folds[np.argsort(pairs.topics, kind="stable")] = np.arange(len(ads)) % FOLDS
    rng = np.random.default_rng(0)
    shortlists = []
    for fold in range(FOLDS):
        space = fit_space(pairs.subset(page_folds != fold, ad_folds != fold))
        held = np.flatnonzero(ad_folds == fold)
        vectors = VectorIndex.of(pairs.ads[held])
        inventory = Inventory.of(Segment.of([ads[row] for row in held], lambda _, v=vectors: v))
        for i in np.flatnonzero(page_folds == fold):
            if not pages[i].get("seen"):
                query = pairs.queries[i]
                # A few far ads teach it what to say when an inventory has nothing near.
                rows = retrieve_rows(space, query, inventory, inventory.live, SHORTLIST)
                rows = np.union1d(rows, rng.integers(len(held), size=10))
                evidence = gather_evidence(space, query, inventory, rows)
                good = pairs.good[i, held[rows]]
                bad = pairs.bad[i, held[rows]]
                ruled_out = plainly_ruled_out(query, evidence)
                shortlists.append(Shortlist(pages[i], evidence.features, good, bad, ruled_out))
    return shortlists


def fit_judge(shortlists: list[Shortlist], steps: int = 2500) -> Perceptron:
    """Fit the perceptron on `shortlists`. The scaling of features is folded into its weights."""
    torch.manual_seed(0)
    features = np.concatenate([shortlist.features for shortlist in shortlists])
    labels = torch.tensor(
        np.concatenate([np.column_stack([s.good, s.bad]) for s in shortlists])
    ).float()
    real = np.concatenate([s.bad & (s.page["group"] == "forum") for s in shortlists])
    weights = torch.ones(labels.shape)
    weights[real, 1] = REAL_DISLIKE_WEIGHT
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    inputs = torch.tensor((features - mean) / spread)
    model = nn.Sequential(nn.Linear(inputs.shape[1], 48), nn.ReLU(), nn.Linear(48, 2))
    optimizer = torch.optim.Adam(model.parameters(), 1e-2, weight_decay=4e-4)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    for _ in range(steps):
        batch = torch.randint(len(inputs), (1024,))
        optimizer.zero_grad()
        loss = 2 * nn.functional.binary_cross_entropy_with_logits(
            model(inputs[batch]), labels[batch], weights[batch]
        )
        loss.backward()
        optimizer.step()
        schedule.step()
    first, bias, second, last_bias = (tensor.detach().numpy() for tensor in model.parameters())
    first = np.ascontiguousarray((first / spread).T)
    return Perceptron(Linear(first, bias - mean @ first), Linear(second.T.copy(), last_bias))


def out_of_fold_logits(shortlists: list[Shortlist]) -> list[np.ndarray]:
    """Return the logits for each of `shortlists`, from a judge fitted on the other folds."""
    folds = folds_of([shortlist.page for shortlist in shortlists])
    judges = [
        fit_judge([s for s, f in zip(shortlists, folds, strict=True) if f != fold])
        for fold in range(FOLDS)
    ]
    return [
        judges[fold](shortlist.features) for shortlist, fold in zip(shortlists, folds, strict=True)
    ]


def choose_thresholds(shortlists: list[Shortlist], logits: list[np.ndarray]) -> tuple[float, float]:
    """Return the floor that meets `IDLE_PAGES_FILLED`, and the veto that meets `VETO_COST`."""
    idle = [
        np.float32(0) if shortlist.page["guarded"] else sigmoid(page_logits[:, 0].max())
        for shortlist, page_logits in zip(shortlists, logits, strict=True)
        if shortlist.page["group"] == "forum" and shortlist.page["kind"] == "none"
    ]
    floor = round(float(np.quantile(idle, 1 - IDLE_PAGES_FILLED)), 3)
    veto = 1.0
    unvetoed = measure_groups(shortlists, logits, floor, 1.0)["forum"]["first"]
    for stricter in np.arange(0.6, 0.02, -0.02).round(2).tolist():
        first = measure_groups(shortlists, logits, floor, stricter)["forum"]["first"]
        if first < unvetoed - VETO_COST:
            break
        veto = stricter
    return floor, veto


def measure_groups(
    shortlists: list[Shortlist], logits: list[np.ndarray], floor: float, veto: float
) -> dict[str, dict[str, float]]:
    """Return the measures of the top three ads under `floor` and `veto`, by group of pages."""
    by_group: dict[str, dict[str, list[float]]] = {}
    for shortlist, page_logits in zip(shortlists, logits, strict=True):
        welcome, ruled_out = sigmoid(page_logits.T)
        order = np.argsort(-welcome)
        eligible = (welcome >= floor) & (ruled_out <= veto) & ~shortlist.plainly_ruled_out
        top = order[eligible[order]][:3]
        figures = {}
        if shortlist.page["good"]:
            figures["first"] = shortlist.good[top[:1]].sum()
            figures["top 3"] = shortlist.good[top].sum() / 3
        if shortlist.page["bad"]:
            figures["ruled out"] = shortlist.bad[top].any()
        if shortlist.page["kind"] == "none":
            figures["idle filled"] = len(top) > 0
        for name, value in figures.items():
            by_group.setdefault(shortlist.page["group"], {}).setdefault(name, []).append(value)
    return {
        group: {name: float(np.mean(v)) for name, v in by.items()} for group, by in by_group.items()
    }
