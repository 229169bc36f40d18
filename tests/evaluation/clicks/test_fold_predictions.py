import numpy as np
import polars as pl
import pytest

from tests.evaluation.clicks.planted_log import write_log
from wantads.evaluation.clicks.fold_plan import plan_folds
from wantads.evaluation.clicks.fold_runs import fit_fold_predictor
from wantads.evaluation.clicks.study_data import StudyOptions
from wantads.evaluation.clicks.study_sources import from_folder


@pytest.mark.parametrize("dated", [True, False])
def test_a_members_hidden_clicks_change_no_prediction_for_them(tmp_path, dated):
    options = StudyOptions(
        folds=3,
        scorers={"count": lambda clicks: lambda u, a: np.full((len(u), len(a)), len(clicks))},
    )

    def predictions(folder):
        data = from_folder(folder)
        study = fit_fold_predictor(data, plan_folds(data, options), options)
        plan, fold = study.plan, study.plan.folds[0]
        found = [*study.inner_predictions(fold)]
        found += [each for window in plan.windows for each in study.predictions(window, fold)]
        return data, plan, found

    data, plan, before = predictions(write_log(tmp_path, dated))
    user, hidden = data.members[plan.folds[0][0]], [data.ads[row] for row in plan.hidden]
    clicks = pl.read_csv(tmp_path / "clicks.csv")
    own = (pl.col("user") == user) & pl.col("ad").is_in(hidden)
    # Every hidden ad is flipped. A click that dates an ad or ends the log must stay, or the
    # study itself would be another.
    flipped = clicks.filter(
        pl.col("ad").is_in(hidden), ~pl.col("ad").is_in(clicks.filter(own)["ad"].implode())
    )
    added = flipped.unique("ad", keep="last").with_columns(user=pl.lit(user))
    if dated:
        own &= pl.col("time").is_between(
            pl.col("time").min().over("ad"), pl.col("time").max(), closed="none"
        )
    pl.concat([clicks.filter(~own), added]).write_csv(tmp_path / "clicks.csv")
    _, changed, after = predictions(tmp_path)
    assert (plan.truth(plan.folds[0])[0][0] != changed.truth(plan.folds[0])[0][0]).sum() >= 5
    assert len(before) > 100
    for (key, first), (_, second) in zip(before, after, strict=True):
        assert np.array_equal(first.scores[0], second.scores[0]), key
        assert np.array_equal(first.clicks[0], second.clicks[0]), key
