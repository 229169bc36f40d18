import numpy as np
from hypothesis import given, strategies as st

from tests import formulas
from tests.recommending.random_logs import five_filters, random_log
from wantads.text.tokenizer import TOKENIZER


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(1, 9), st.integers(1, 6))
def test_the_five_filters_equal_their_equations(seed, members, ads, k):
    log, clicks, visits = random_log(seed, members, ads)
    content = formulas.cbf(clicks, [TOKENIZER.terms(text) for text in log.ad_texts])
    social = formulas.sf(clicks, visits, k)
    expected = {
        "cbf": content,
        "cf": formulas.cf(clicks, k),
        "sf": social,
        "cbcf": formulas.boosted(clicks, content, k),
        "sfcf": formulas.boosted(clicks, social, k) * visits.any(),
    }
    for name, scores in five_filters(log, k).items():
        np.testing.assert_allclose(scores.whole(), expected[name], atol=1e-5, err_msg=name)
