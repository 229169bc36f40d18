"""Paired tests, and the comparison of many methods as Demšar (2006) sets it out."""

import warnings
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import stats

from wantads.core.arrays import Array
from wantads.evaluation.measures import ALPHA

PostHoc = Literal["Nemenyi", "Bonferroni-Dunn"]


def paired_p(first: Array, second: Array) -> float | None:
    """A two-sided t-test over the members for whom both are defined."""
    differences = (first - second)[~np.isnan(first - second)]
    if len(differences) < 2:
        return None
    if np.ptp(differences) < 1e-12:
        return float(abs(differences[0]) < 1e-12)
    return float(stats.ttest_1samp(differences, 0).pvalue)


def critical_difference(methods: int, sets: int, test: PostHoc, alpha: float = ALPHA) -> float:
    """Equation 6."""
    if test == "Nemenyi":
        q = stats.studentized_range.ppf(1 - alpha, methods, np.inf) / np.sqrt(2)
    else:
        q = stats.norm.ppf(1 - alpha / (2 * (methods - 1)))
    return float(q * np.sqrt(methods * (methods + 1) / (6 * sets)))


@dataclass(frozen=True)
class Ranking:
    ranks: dict[str, float]  # the mean of each method, the best first
    sets: int
    statistic: float  # Friedman's, corrected for ties
    p: float
    test: PostHoc
    critical_difference: float

    @classmethod
    def of(cls, errors: dict[str, Array], test: PostHoc) -> Self:
        """Three methods or more, each with its error on every data set."""
        table = np.column_stack(list(errors.values())).round(12)
        with warnings.catch_warnings(action="ignore"):  # nothing but ties gives 0 / 0
            statistic, p = stats.friedmanchisquare(*table.T)
        ranks = dict(zip(errors, stats.rankdata(table, axis=1).mean(axis=0).tolist(), strict=True))
        ordered = {name: ranks[name] for name in sorted(ranks, key=ranks.__getitem__)}
        verdict = (0.0, 1.0) if np.isnan(p) else (float(statistic), float(p))
        return cls(
            ordered, len(table), *verdict, test, critical_difference(len(ranks), len(table), test)
        )

    def differ(self, first: str, second: str) -> bool:
        """A post-hoc test counts only once Friedman's has rejected."""
        apart = abs(self.ranks[first] - self.ranks[second]) >= self.critical_difference
        return self.p < ALPHA and apart
