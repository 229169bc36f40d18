"""Training and recommending on a small synthetic community."""

import json
import random
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import wantads
from tests.conftest import lines_of, run
from wantads import InputError, ModelError
from wantads.recommending.training_options import ClickMethod
from wantads.store.model_folders import current_model

TOPICS = {
    "camp": "tent|sleeping bag|camping stove|hiking boots|rucksack|head torch|trail map|camp chair",
    "music": "guitar|drum kit|piano lessons|violin|amplifier|sheet music|microphone|ukulele",
    "cook": "frying pan|chef's knife|cookbook|spice rack|baking tin|olive oil|blender|wok",
}
ADS = [
    {"id": f"{topic}{n}", "title": title}
    for topic, titles in TOPICS.items()
    for n, title in enumerate(titles.split("|"))
]
FANS = {f"{topic}-fan-{n}": topic for topic in TOPICS for n in range(30)}
_draw = random.Random(0)
CLICKS = [
    {"user": user, "ad": f"{topic}{n}"}
    for user, topic in FANS.items()
    for n in _draw.sample(range(8), 4)
]
VISITS = [
    {"user": user, "visited": f"{topic}-fan-{n}"}
    for user, topic in FANS.items()
    for n in _draw.sample(range(30), 4)
]
MEMBERS = [
    {"id": user, "city": f"{topic}ville", "age": _draw.randint(30, 34)}
    for user, topic in FANS.items()
]


def ids(source, user, top=2, **options):
    return [ad.id for ad in source.recommend(user, top=top, **options)[0].ads]


def topics(source, user, **options):
    return {key.rstrip("0123456789") for key in ids(source, user, **options)}


def filled(site):
    for table, rows in (("ads", ADS), ("members", MEMBERS), ("visits", VISITS), ("clicks", CLICKS)):
        site.import_(table, rows)
    site.train()
    return site


@pytest.fixture(scope="module")
def community(tmp_path_factory):
    return filled(wantads.Site(tmp_path_factory.mktemp("community")))


@pytest.fixture
def own_copy(community, tmp_path):
    return wantads.Site(community.backup(tmp_path / "copy"))


@pytest.mark.parametrize("method", [m for m in get_args(ClickMethod) if m != "cbf"])
def test_every_method_finds_the_community_and_leaves_out_what_was_clicked(community, method):
    clicked = {(click["user"], click["ad"]) for click in CLICKS}
    found = community.recommend(method=method, top=5)
    assert [each.user for each in found] == sorted(FANS)
    assert np.mean([each.ads[0].id.startswith(FANS[each.user]) for each in found]) > 0.9
    for each in found:
        assert len({ad.id for ad in each.ads}) == 5
        assert all((each.user, ad.id) not in clicked and np.isfinite(ad.score) for ad in each.ads)
        assert not any("fan" in ad.why for ad in each.ads)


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


def test_new_members_by_interests_attributes_friends_and_posts(own_copy):
    own_copy.import_(
        "members", [{"id": "ann", "interests": "guitar, violin"}, {"id": "bo", "city": "Cookville"}]
    )
    own_copy.import_("posts", [{"author": "cy", "text": "I need a tent."}])
    own_copy.import_("visits", [{"user": "di", "visited": f"camp-fan-{n}"} for n in range(3)])
    for _ in ("before training again", "after"):
        assert topics(own_copy, "ann") == topics(own_copy, "ann", method="cbf") == {"music"}
        assert topics(own_copy, "bo") == topics(own_copy, "bo", method="cf") == {"cook"}
        assert ids(own_copy, "cy", top=1) == ["camp0"]
        assert {"ann", "bo", "cy", "di"} <= {each.user for each in own_copy.recommend()}
        own_copy.train()
    assert topics(own_copy, "di") == topics(own_copy, "di", method="sf") == {"camp"}


def test_an_unknown_member_gets_what_is_popular(community):
    counts = pd.DataFrame(CLICKS)["ad"].value_counts()
    for method in ("best", "cf", "lr"):
        first = community.recommend("stranger", method=method)[0].ads[0]
        assert (counts[first.id], first.why) == (counts.max(), "popular on this site")


def test_changes_count_without_training_and_a_new_ad_is_recommended_from_its_text(own_copy):
    first, second = ids(own_copy, "camp-fan-0")
    own_copy.import_("clicks", [{"user": "camp-fan-0", "ad": first}])
    own_copy.import_(
        "ads",
        [{"id": second, "title": "x", "status": "paused"}, {"id": "new", "title": "Camping tent"}],
    )
    for _ in ("before training again", "after"):
        found = ids(own_copy, "camp-fan-0", top=3)
        assert "new" in found
        assert not {first, second} & set(ids(own_copy, "camp-fan-0", top=30))
        assert "new" not in ids(own_copy, "music-fan-0", top=3)
        own_copy.train()


def test_an_opt_out_counts_at_once_and_those_clicks_leave_the_next_model(own_copy):
    own_copy.import_(
        "members", [{"id": "camp-fan-0", "personalize": "no"}, {"id": "camp-fan-1", "minor": "y"}]
    )
    for each in own_copy.recommend(["camp-fan-0", "camp-fan-1"]):
        assert {ad.why for ad in each.ads} == {"popular on this site"}
    assert own_copy.train().clicks == len(CLICKS) - 8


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


def test_the_threshold_marks_predicted_clicks(community):
    def predicted(rule):
        return sum(
            ad.click for each in community.recommend(method="sf", threshold=rule) for ad in each.ads
        )

    assert predicted("mean-sd") > predicted("mean") > predicted("max") > 0


def test_learners_take_any_subset_of_the_scores():
    model = wantads.train(CLICKS, ads=ADS, visits=VISITS, scores=["sf"])
    assert ids(model, "camp-fan-0", method="lr") == ids(model, "camp-fan-0", method="sf")


def test_what_is_missing_is_named(site):
    with pytest.raises(InputError, match="wantads import visits"):
        wantads.train(CLICKS).recommend("u", method="sf")
    with pytest.raises(InputError, match="wantads import visits"):
        wantads.train(CLICKS, scores="cbf,sfcf")
    with pytest.raises(InputError, match="clicks that have a time column"):
        wantads.train(CLICKS, window="mid")
    with pytest.raises(InputError, match="too few clicks to fit svm"):
        wantads.train(ads=ADS).recommend("u", method="svm")
    site.import_("ads", ADS)
    with pytest.raises(InputError, match="wantads train"):
        site.recommend("u")


@pytest.mark.parametrize("fault", ["cut", "changed", "newer"])
def test_a_damaged_or_newer_model_is_refused_by_name(own_copy, fault):
    folder = current_model(own_copy.folder)
    array, manifest = folder / "scorers.clicks.columns.npy", folder / "manifest.json"
    if fault == "newer":
        manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"version": 99}))
    else:
        array.write_bytes(array.read_bytes()[:-40] + b"\xff" * 40 * (fault == "changed"))
    with pytest.raises(
        ModelError, match=f"{folder.name}.*{'version 99' if fault == 'newer' else array.name}"
    ):
        own_copy.recommend("u")


def test_the_commands(own_copy):
    site = ["--site", own_copy.folder]
    assert "for popularity" in " ".join(run("train", *site).stdout.split())
    lines = lines_of(run("recommend", "--all", "--top", 2, "--json", *site))
    assert len(lines) == len(FANS)
    assert {"id", "score", "why"} <= set(lines[0]["ads"][0])
    assert "--user ID" in run("recommend", *site).stderr


def test_what_a_member_ruled_out_comes_last_and_no_reason_is_made_up():
    posts = [{"author": "ann", "text": "I need a guitar. I hate camping stoves."}]
    [found] = wantads.train(ads=ADS, posts=posts).recommend("ann", top=len(ADS))
    assert (found.ads[0].id, found.ads[-1].id) == ("music0", "camp2")
    assert "nothing links it" in found.ads[-1].why


@pytest.mark.parametrize("method", ["best", "cf"])
def test_a_wholly_new_inventory_still_fills_every_list(own_copy, method):
    own_copy.import_("ads", [{"id": n, "title": f"Offer {n}"} for n in range(12)], sync=True)
    for user in ("camp-fan-0 ", "stranger"):
        assert len({int(key) for key in ids(own_copy, user, top=10, method=method)}) == 10
