"""The papers' equations in plain NumPy, for the tests and benchmarks to compare against."""

from collections import Counter, defaultdict

import numpy as np


class QueryLikelihood:
    """log P(query | ad) with Dirichlet smoothing, less log P(query | inventory)."""

    def __init__(self, ads, mu):
        self.mu = mu
        self.lengths = np.array([len(terms) for terms in ads], float)
        self.holders = defaultdict(Counter)
        for row, terms in enumerate(ads):
            for term in terms:
                self.holders[term][row] += 1

    def scores(self, query):
        total = np.zeros(len(self.lengths))
        for term in query:
            if term in self.holders:
                counts = np.zeros(len(self.lengths))
                counts[list(self.holders[term])] = list(self.holders[term].values())
                background = counts.sum() / self.lengths.sum()
                smoothed = (counts + self.mu * background) / (self.lengths + self.mu)
                total += np.log(smoothed) - np.log(background)
        return total


def cbf(clicks, ads):
    """Equation 1. `ads` are lists of terms."""
    terms = sorted({term for ad in ads for term in ad})
    counts = np.array([[ad.count(term) for term in terms] for ad in ads], float)
    weights = counts * np.log(len(ads) / (counts > 0).sum(axis=0))
    profiles = clicks @ weights
    lengths = np.outer(np.linalg.norm(profiles, axis=1), np.linalg.norm(weights, axis=1))
    return profiles @ weights.T / np.maximum(lengths, 1e-30)


def cf(clicks, k, vectors=None):
    """Equation 2. Only members with clicks are neighbours, and the lower row wins a tie."""
    vectors = clicks if vectors is None else vectors
    scores = np.zeros(clicks.shape)
    for member in np.flatnonzero(vectors.any(axis=1)):
        distances = ((vectors - vectors[member]) ** 2).sum(axis=1).round(5)
        nearest = [
            v for v in np.argsort(distances, kind="stable") if v != member and clicks[v].any()
        ]
        scores[member] = clicks[nearest[:k]].mean(axis=0) if nearest else 0
    return scores


def sf(clicks, visits, k):
    """Equation 3."""
    scores = np.zeros(clicks.shape)
    for member in np.flatnonzero(visits.any(axis=1)):
        visited = [v for v in np.argsort(-visits[member], kind="stable") if visits[member, v]]
        scores[member] = clicks[visited[:k]].mean(axis=0)
    return scores


def boosted(clicks, fill, k):
    """Equation 4."""
    return cf(clicks, k, np.where(clicks > 0, 1, fill))


def ease(clicks, regularization):
    inverse = np.linalg.inv(clicks.T @ clicks + regularization * np.eye(clicks.shape[1]))
    weights = -inverse / np.diag(inverse)
    np.fill_diagonal(weights, 0)
    return clicks @ weights
