"""Which columns choose ads: in training, for later members, and in a saved model."""

import pytest

import wantads
from tests.recommending.synthetic_community import ADS, CLICKS, FANS, ids, topics
from tests.servers import Server, soon
from wantads.core.settings import change_settings
from wantads.sites import member_features
from wantads.sites.model_attributes import unusable_columns


def members_with(column):
    """The column tells what each fan clicks, and that the newcomer "new" is like the cooks."""
    return [{"id": user, column: topic} for user, topic in (FANS | {"new": "cook"}).items()]


def filled(site, column, listed=()):
    for table, rows in (("ads", ADS), ("members", members_with(column)), ("clicks", CLICKS)):
        site.import_(table, rows)
    change_settings(site.storage.settings_file, member_attributes=listed)
    return site


def trained_on_religion(site):
    """Train as version 0.2 did, on every column."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(member_features, "usable_attributes", lambda attributes, _: attributes)
        filled(site, "religion").train()
    return site


def is_a_stranger(source, user):
    return ids(source, user, top=8) == ids(source, "a stranger", top=8)


@pytest.mark.parametrize(
    ("column", "listed", "is_used"),
    [("Town", (), True), ("club", (), False), ("club", ("Club",), True), ("religion", (), False)],
)
def test_a_column_chooses_ads_only_if_it_is_ordinary_or_listed(site, column, listed, is_used):
    filled(site, column, listed).train()
    assert is_a_stranger(site, "new") is not is_used
    site.import_("members", [{"id": "later", column: "cook"}])
    assert is_a_stranger(site, "later") is not is_used
    assert unusable_columns(site.storage) == []


def test_training_on_plain_tables_follows_the_same_rule():
    assert topics(wantads.train(CLICKS, ads=ADS, members=members_with("sex")), "new") == {"cook"}
    assert is_a_stranger(wantads.train(CLICKS, ads=ADS, members=members_with("faith")), "new")
    listed = wantads.train(
        CLICKS, ads=ADS, members=members_with("club"), member_attributes=["club"]
    )
    assert topics(listed, "new") == {"cook"}


def test_listing_a_special_category_stops_the_training(site):
    with pytest.raises(wantads.InputError, match="religious"):
        filled(site, "religion", ["religion"]).train()


@pytest.mark.parametrize(
    "use", [wantads.Site.recommend, wantads.Site.decide, lambda site: Server(site, 1).kill()]
)
def test_a_model_that_learned_a_special_category_is_replaced_before_any_use(site, use):
    assert unusable_columns(trained_on_religion(site).storage) == ["religion"]
    use(site)
    assert unusable_columns(site.storage) == []


def test_a_server_trains_again_when_a_column_leaves_the_settings(site):
    filled(site, "club", ["club"]).train()
    with Server(site, workers=1):
        change_settings(site.storage.settings_file, member_attributes=[])
        soon(lambda: is_a_stranger(site, "new"), 120)
