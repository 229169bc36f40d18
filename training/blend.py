"""Fits the relevance model: its judge, its floor and its veto.

The space is cross-fitted: the judge learns from pages and ads that the space behind their
features never saw, and the thresholds come from pages that the judge never saw.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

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
    is_long,
    is_vetoed,
    plainly_ruled_out,
    plainly_wanted,
    retrieve_rows,
)
from wantads.matching.index.ad_columns import Ad
from wantads.matching.index.inventory import Inventory, Segment
from wantads.matching.index.vector_index import VectorIndex

SHORTLIST = 40
UNSEEN_TOPICS = 7  # one in so many is kept from a fold's space, so the judge meets new subjects
IDLE_PAGES_FILLED = 0.56  # of the forum pages that want nothing; the guard stops some of them
SMALL_INVENTORY = 35  # ads, each on another topic
VETO_COST = 0.025  # the share of forum pages that may lose a welcome first ad to the veto
REAL_DISLIKE_WEIGHT = 3.0  # real posts rule things out rarely, and less plainly than written ones
ARTICLES = ("article", "foreign")
ARTICLE_WEIGHT = 2  # they are few among the pages, and most of what publishers have


@dataclass
class Shortlist:
    """The ads retrieved for one page: their features, their labels, and the verdicts by cosine."""

    page: Row
    features: np.ndarray
    good: np.ndarray
    bad: np.ndarray
    topics: np.ndarray
    plainly_ruled_out: np.ndarray
    plainly_wanted: np.ndarray
    is_long: bool


class Limits(NamedTuple):
    """The thresholds of a `RelevanceModel`."""

    floor: float
    long_floor: float
    veto: float


def fit_relevance_model(
    pages: list[Row], queries: list[PageQuery], ads: list[Row]
) -> RelevanceModel:
    """Fit the model on labelled `pages`, their `queries` and `ads`, and print its measures."""
    pairs = build_pairs(pages, queries, ads)
    shortlists = cross_fitted_shortlists(pages, pairs, ads)
    logits = out_of_fold_logits(shortlists)
    limits = choose_thresholds(shortlists, logits)
    print(limits)
    for group, figures in measure_groups(shortlists, logits, limits).items():
        print(group, {name: round(value, 3) for name, value in figures.items()})
    return RelevanceModel(fit_space(pairs), fit_judge(shortlists), *limits)


def build_pairs(pages: list[Row], queries: list[PageQuery], ads: list[Row]) -> Pairs:
    """Return which of `ads` each of `pages` welcomes and rules out."""
    topics = np.array([ad["topic"] for ad in ads])
    good, bad = (
        np.array([np.isin(topics, page[key]) for page in pages]) for key in ("good", "bad")
    )
    vectors = np.array([ad["vector"] for ad in ads])
    weights = np.array([ARTICLE_WEIGHT if page["group"] in ARTICLES else 1 for page in pages])
    return Pairs(queries, vectors, np.unique(topics, return_inverse=True)[1], good, bad, weights)


def cross_fitted_shortlists(pages: list[Row], pairs: Pairs, ads: list[Row]) -> list[Shortlist]:
    """Retrieve `ads` for `pages` fold by fold, in a space fitted on the other folds."""
    page_folds = folds_of(pages)
    ad_folds = folds_of([{"id": ad.get("english", ad["text"])} for ad in ads])
    rng = np.random.default_rng(0)
    shortlists = []
    for fold in range(FOLDS):
        is_known = pairs.topics % UNSEEN_TOPICS != fold
        space = fit_space(pairs.subset(page_folds != fold, (ad_folds != fold) & is_known))
        held = np.flatnonzero(ad_folds == fold)
        vectors = VectorIndex.of(pairs.ads[held])
        records = [Ad(str(row), ads[row]["text"]) for row in held]
        inventory = Inventory.of(Segment.of(records, lambda *_, vectors=vectors: vectors))
        for i in np.flatnonzero(page_folds == fold):
            if not pages[i].get("seen"):
                query = pairs.queries[i]
                # A few far ads teach it what to say when an inventory has nothing near.
                rows = retrieve_rows(space, query, inventory, inventory.live, SHORTLIST)
                rows = np.union1d(rows, rng.integers(len(held), size=10))
                evidence = gather_evidence(space, query, inventory, rows)
                shortlist = Shortlist(
                    page=pages[i],
                    features=evidence.features,
                    good=pairs.good[i, held[rows]],
                    bad=pairs.bad[i, held[rows]],
                    topics=pairs.topics[held[rows]],
                    plainly_ruled_out=plainly_ruled_out(query, evidence),
                    plainly_wanted=plainly_wanted(query, evidence),
                    is_long=is_long(query),
                )
                shortlists.append(shortlist)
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
    weights[np.concatenate([[s.page["group"] in ARTICLES] * len(s.good) for s in shortlists])] = (
        ARTICLE_WEIGHT
    )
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


def choose_thresholds(shortlists: list[Shortlist], logits: list[np.ndarray]) -> Limits:
    """Return the floor that meets `IDLE_PAGES_FILLED`, and the veto that meets `VETO_COST`.

    A long page's floor balances the two measures of articles with a small inventory.
    """
    idle = [
        np.float32(0) if shortlist.page["held"] else sigmoid(page_logits[:, 0].max())
        for shortlist, page_logits in zip(shortlists, logits, strict=True)
        if shortlist.page["group"] == "forum" and shortlist.page["kind"] == "none"
    ]
    floor = round(float(np.quantile(idle, 1 - IDLE_PAGES_FILLED)), 3)

    def measure(group: str, limits: Limits) -> dict[str, float]:
        rows = [i for i, shortlist in enumerate(shortlists) if shortlist.page["group"] == group]
        return measure_groups([shortlists[i] for i in rows], [logits[i] for i in rows], limits)[
            group
        ]

    veto = 1.0
    unvetoed = measure("forum", Limits(floor, floor, 1.0))["first"]
    for stricter in np.arange(0.6, 0.02, -0.02).round(2).tolist():
        if measure("forum", Limits(floor, floor, stricter))["first"] < unvetoed - VETO_COST:
            break
        veto = stricter

    def balance(long_floor: float) -> float:
        figures = measure("article", Limits(floor, long_floor, veto))
        return min(figures["few: first"], figures["few: right if shown"])

    return Limits(floor, max(np.arange(0.1, 0.5, 0.02).round(2).tolist(), key=balance), veto)


def measure_groups(
    shortlists: list[Shortlist], logits: list[np.ndarray], limits: Limits
) -> dict[str, dict[str, float]]:
    """Return the measures of the top three ads under these `limits`, by group of pages."""
    rng = np.random.default_rng(0)
    topic_count = max(shortlist.topics.max() for shortlist in shortlists) + 1
    by_group: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for shortlist, page_logits in zip(shortlists, logits, strict=True):
        welcome, ruled_out = sigmoid(page_logits.T)
        vetoed = is_vetoed(
            ruled_out, limits.veto, shortlist.plainly_ruled_out, shortlist.plainly_wanted
        )
        floor = limits.long_floor if shortlist.is_long else limits.floor
        eligible = (welcome >= floor) & ~vetoed & (not shortlist.page["held"])
        order = np.argsort(-welcome)
        top = order[eligible[order]][:3]
        page, figures = shortlist.page, by_group[shortlist.page["group"]]
        if page["good"]:
            figures["first"].append(shortlist.good[top[:1]].sum())
            figures["top 3"].append(shortlist.good[top].sum() / 3)
        if len(top):
            figures["right if shown"].append(shortlist.good[top[0]])
        if page["bad"]:
            figures["ruled out"].append(shortlist.bad[top].any())
        if page["kind"] == "none":
            figures["idle filled"].append(len(top) > 0)
        if page["group"] in ARTICLES:
            # A random ad of each topic, and then some draws of a few of those topics.
            shuffled = rng.permutation(len(welcome))
            one_each = shuffled[np.unique(shortlist.topics[shuffled], return_index=True)[1]]
            for _ in range(4):
                stocked = rng.random(topic_count) < SMALL_INVENTORY / topic_count
                few = one_each[stocked[shortlist.topics[one_each]]]
                shown = few[eligible[few]]
                is_right = len(shown) > 0 and shortlist.good[shown[welcome[shown].argmax()]]
                if shortlist.good[few].any():
                    figures["few: first"].append(is_right)
                if len(shown):
                    figures["few: right if shown"].append(is_right)
    return {
        group: {name: float(np.mean(values)) for name, values in figures.items()}
        for group, figures in by_group.items()
    }
