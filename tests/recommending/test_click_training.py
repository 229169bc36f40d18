import random

import pandas as pd
import pytest

import wantads
from tests.recommending.synthetic_community import ADS, CLICKS, FANS, MEMBERS, VISITS, ids, topics


def test_training_says_how_it_did_against_popularity(community):
    training = community.recommender().training
    assert (training.split, training.clicks) == ("random", len(CLICKS))
    assert training.ndcg_at_10["best"] > 1.5 * training.ndcg_at_10["popular"]


def test_frames_a_saved_model_and_a_second_training_agree(community, own_copy):
    frames = wantads.train(pd.DataFrame(CLICKS[::-1]), ads=ADS, visits=VISITS, members=MEMBERS)
    own_copy.train()
    for method in ("best", "bayes-net", "tree", "cbcf"):
        assert (
            frames.recommend(method=method)
            == community.recommend(method=method)
            == own_copy.recommend(method=method)
        )
    assert community.recommend("cook-fan-0")[0] == next(
        r for r in community.recommend() if r.user == "cook-fan-0"
    )


def test_clicks_on_sensitive_ads_feed_nothing():
    ads = [*ADS, *({"id": f"clinic{n}", "title": "Clinic", "sensitive_ok": True} for n in range(2))]
    private = [{"user": user, "ad": "clinic0"} for user in list(FANS)[::2]]
    without, with_them = (wantads.train(clicks, ads=ads) for clicks in (CLICKS, CLICKS + private))
    others = list(FANS)[1::2]
    assert without.recommend(others) == with_them.recommend(others)
    assert ids(without, "camp-fan-0", top=4) == ids(with_them, "camp-fan-0", top=4)
    assert "clinic0" not in ids(with_them, "camp-fan-0", top=99)


@pytest.mark.parametrize("count", [0, 1, 5])
@pytest.mark.parametrize("time", [None, "2026-01-01"])
def test_a_few_clicks_or_none_are_enough(count, time):
    clicks = [click | {"time": time} for click in CLICKS[:count]]
    model = wantads.train(clicks, ads=ADS, members=[{"id": "ann", "interests": "drums"}])
    assert ids(model, "ann", top=1) == ["music1"]
    assert len(ids(model, "camp-fan-0", top=10)) == 10


def test_clicks_alone_are_enough():
    assert topics(wantads.train(CLICKS), "cook-fan-3") == {"cook"}


def test_with_times_the_latest_clicks_are_held_out_and_a_trend_is_followed():
    draw = random.Random(1)
    clicks = [
        {
            "user": draw.randrange(300),
            "ad": day // 10 + draw.randrange(3),
            "time": 1.7e9 + day * 86400,
        }
        for day in range(300)
        for _ in range(8)
    ]
    model = wantads.train(clicks)
    assert model.training.split == "later"
    assert all(int(key) >= 28 for key in ids(model, "stranger"))
    assert wantads.train(clicks, window="short").training.clicks < model.training.clicks * 0.6


def test_learners_take_any_subset_of_the_scores():
    model = wantads.train(CLICKS, ads=ADS, visits=VISITS, scores=["sf"])
    assert ids(model, "camp-fan-0", method="lr") == ids(model, "camp-fan-0", method="sf")
