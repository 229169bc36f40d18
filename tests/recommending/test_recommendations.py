from typing import get_args

import numpy as np
import pandas as pd
import pytest

import wantads
from tests.conftest import lines_of, run
from tests.recommending.synthetic_community import ADS, CLICKS, FANS, ids, topics
from wantads import InputError
from wantads.recommending.training_options import ClickMethod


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


def test_the_threshold_marks_predicted_clicks(community):
    def predicted(rule):
        return sum(
            ad.click for each in community.recommend(method="sf", threshold=rule) for ad in each.ads
        )

    assert predicted("mean-sd") > predicted("mean") > predicted("max") > 0


def test_what_is_missing_is_named(site):
    with pytest.raises(InputError, match=r'import_\("visits"'):
        wantads.train(CLICKS).recommend("u", method="sf")
    with pytest.raises(InputError, match=r'import_\("visits"'):
        wantads.train(CLICKS, scores="cbf,sfcf")
    with pytest.raises(InputError, match="clicks that have a time column"):
        wantads.train(CLICKS, window="mid")
    with pytest.raises(InputError, match="too few clicks to fit svm"):
        wantads.train(ads=ADS).recommend("u", method="svm")
    site.import_("ads", ADS)
    with pytest.raises(InputError, match=r"no model yet.*train"):
        site.recommend("u")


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
