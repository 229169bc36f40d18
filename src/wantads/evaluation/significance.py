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
    """Return the p-value of a two-sided paired t-test of `first` against `second`.

    Pairs with a NaN are skipped, and the result is None if fewer than two are left.
    """
    differences = (first - second)[~np.isnan(first - second)]
    if len(differences) < 2:
        return None
    if np.ptp(differences) < 1e-12:
        return float(abs(differences[0]) < 1e-12)
    return float(stats.ttest_1samp(differences, 0).pvalue)


def critical_difference(methods: int, sets: int, test: PostHoc, alpha: float = ALPHA) -> float:
    """Return the least difference in mean rank that `test` finds significant at `alpha`.

    This is equation 6 of the click paper, for so many `methods` on so many data `sets`.
    """
    if test == "Nemenyi":
        q = stats.studentized_range.ppf(1 - alpha, methods, np.inf) / np.sqrt(2)
    else:
        q = stats.norm.ppf(1 - alpha / (2 * (methods - 1)))
    return float(q * np.sqrt(methods * (methods + 1) / (6 * sets)))


@dataclass(frozen=True)
class FriedmanRanking:
    """The result of Friedman's test on several methods, with a post-hoc test.

    Attributes:
        ranks: The mean rank of each method, the best first.
        sets: The number of data sets.
        statistic: Friedman's statistic, corrected for ties.
        p: Its p-value.
        test: The post-hoc test.
        critical_difference: The least difference in mean rank that this test finds significant.
    """

    ranks: dict[str, float]
    sets: int
    statistic: float
    p: float
    test: PostHoc
    critical_difference: float

    @classmethod
    def of(cls, errors: dict[str, Array], test: PostHoc) -> Self:
        """Rank three methods or more by their `errors` on every data set, for the `test`."""
        table = np.column_stack(list(errors.values())).round(12)
        with warnings.catch_warnings(action="ignore"):  # nothing but ties gives 0 / 0
            statistic, p = stats.friedmanchisquare(*table.T)
        ranks = dict(zip(errors, stats.rankdata(table, axis=1).mean(axis=0).tolist(), strict=True))
        ordered = dict(sorted(ranks.items(), key=lambda item: item[1]))
        if np.isnan(p):
            statistic, p = 0, 1
        difference = critical_difference(len(ranks), len(table), test)
        return cls(ordered, len(table), float(statistic), float(p), test, difference)

    def differ(self, first: str, second: str) -> bool:
        """Return whether the methods `first` and `second` differ significantly.

        The post-hoc test counts only if Friedman's test has found a difference.
        """
        apart = abs(self.ranks[first] - self.ranks[second]) >= self.critical_difference
        return self.p < ALPHA and apart
