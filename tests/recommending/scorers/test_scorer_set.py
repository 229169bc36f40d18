import numpy as np
from hypothesis import given, strategies as st

from tests.recommending.random_logs import random_log
from wantads.recommending.click_training import train_on
from wantads.recommending.training_options import TrainOptions


@given(st.integers(0, 10**6), st.integers(0, 40), st.integers(1, 25), st.booleans())
def test_every_score_keeps_the_contract(seed, members, ads, dated):
    log, _, _ = random_log(seed, members, ads, dated)
    trained = train_on(log, TrainOptions())
    member_rows = trained.members.take(np.arange(-1, members))  # an unknown member first
    allowed, every_ad = np.arange(ads) % 4 != 1, np.tile(np.arange(-1, ads), (members + 1, 1))
    open_ads = allowed & (member_rows.clicks.scipy.toarray() == 0)
    assert np.isfinite(trained.rankers.warm.weights).all()
    for name, scores in trained.scorers.scores(member_rows).items():
        everything = scores.score(every_ad)
        assert np.isfinite(everything).all(), name
        assert not everything[:, 0].any(), name
        for row, (found, values) in enumerate(
            zip(*scores.candidates(3, allowed, member_rows.clicks), strict=True)
        ):
            found, values = found[found >= 0], values[found >= 0]
            best = np.sort(everything[row, 1:][open_ads[row]])[::-1][:3]
            assert open_ads[row, found].all(), name
            assert len(found) >= (best > 1e-6).sum(), name
            np.testing.assert_allclose(values, best[: len(found)], atol=1e-4, err_msg=name)
