import numpy as np
import polars as pl
import pytest

import wantads
from tests.evaluation.clicks.planted_log import write_log


def test_what_is_not_used_or_fails_is_named(tmp_path):
    write_log(tmp_path, size=8)
    clicks = pl.read_csv(tmp_path / "clicks.csv").rename({"time": "Seen (UTC)"})
    clicks.with_columns(pl.col("ad").str.to_uppercase()).write_csv(tmp_path / "clicks.csv")
    for name in ("Later_Clicks.csv", "notes.csv"):
        clicks.head(1).select("user", "ad").write_csv(tmp_path / name)
    said = " ".join(wantads.evaluate_clicks(tmp_path).skipped)
    assert all(
        part in said for part in ("Not used: notes.csv.", "one of Seen (UTC)", "such as 'A0'")
    )
    for scorer, message in [
        (lambda clicks: clicks["item"], r"test_study_sources.py, line \d+. ColumnNotFoundError"),
        (lambda clicks: None, "must return a function"),
        (lambda clicks: lambda users, ads: np.full((len(users), len(ads)), np.nan), "NaN"),
    ]:
        with pytest.raises(wantads.InputError, match=message):
            wantads.evaluate_clicks(clicks, folds=2, scorers={"mine": scorer})
