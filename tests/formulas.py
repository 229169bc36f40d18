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
