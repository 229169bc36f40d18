import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats

from wantads.evaluation.significance import FriedmanRanking, critical_difference, paired_p


def test_critical_differences_for_four_methods_on_fourteen_sets():
    assert critical_difference(4, 14, "Nemenyi") == pytest.approx(1.25, abs=0.005)
    assert critical_difference(4, 14, "Nemenyi", 0.1) == pytest.approx(1.12, abs=0.005)
    assert critical_difference(4, 14, "Bonferroni-Dunn") == pytest.approx(1.16, abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_rank_tests_agree_with_scikit_posthocs(seed):
    errors = np.random.default_rng(seed).normal(size=(30, 5)) + np.arange(5) * 0.4
    table = pd.DataFrame(errors, columns=list("abcde"))
    named = {name: table[name].to_numpy() for name in table}
    nemenyi, dunn = (FriedmanRanking.of(named, test) for test in ("Nemenyi", "Bonferroni-Dunn"))
    theirs = scikit_posthocs.posthoc_nemenyi_friedman(table) < 0.05
    assert [[nemenyi.differ(a, b) for b in table] for a in table] == theirs.to_numpy().tolist()
    against_control = scikit_posthocs.posthoc_siegel_friedman(table)["a"] * 4 < 0.05
    assert [dunn.differ("a", name) for name in table] == against_control.tolist()
    assert paired_p(named["a"], named["b"]) == pytest.approx(
        stats.ttest_rel(named["a"], named["b"]).pvalue
    )
    assert not FriedmanRanking.of(dict.fromkeys("abc", np.zeros(10)), "Nemenyi").differ("a", "b")
