import pytest

from tests.auction.samples import CPC
from wantads.auction.campaigns import Campaign
from wantads.auction.publisher_rules import Block, PublisherRules
from wantads.core.errors import InputError
from wantads.matching.index.ad_columns import Ad


def test_a_block_covers_its_place_and_a_category_its_branches():
    rules = PublisherRules.of(
        [], [Block.of("ann", category="drinks"), Block.of(post="p", advertiser="ACME")]
    )
    acme = Campaign("c", "Acme")
    assert rules.block_on("q", "ann", Ad("a", "", category="Drinks > Wine"), CPC)
    assert rules.block_on("p", "bob", Ad("a", "", category=""), acme)
    assert not rules.block_on("q", "bob", Ad("a", "", category="Drinks"), acme)
    assert not rules.block_on("q", "ann", Ad("a", "", category="Drinks cabinets"), CPC)
    for nonsense in ({}, {"author": "a", "post": "p"}, {"author": "a", "ad": " "}):
        with pytest.raises(InputError):
            Block.of(**nonsense)


@pytest.mark.parametrize(
    ("blocked", "category", "is_blocked"),
    [
        ("Drinks > Wine", "Drinks > Wine, Gifts", True),
        ("Drinks > Wine", "Gifts; Drinks>Wine>Red", True),
        ("Drinks>Wine", "Shop › DRINKS  ›  Wine", True),
        ("Drinks / Wine", "Drinks &gt; Wine|Sale", True),
        ("Food, Beverages and Tobacco", "Food, Beverages &amp; Tobacco > Cigars", True),
        ("Drinks > Wine", "Drinks", False),
        ("Drinks > Wine", "Drinks > Wine glasses", False),
        ("Drinks > Wine", "Books > Wine, Drinks", False),
        ("Drinks > Wine", "", False),
    ],
)
def test_a_category_is_blocked_in_every_spelling(blocked, category, is_blocked):
    rules = PublisherRules.of([], [Block.of(category=blocked)])
    assert bool(rules.block_on("p", "ann", Ad("a", "", category=category), CPC)) == is_blocked


def test_two_spellings_are_one_block(any_site):
    any_site.import_("ads", [{"title": "Wine"}])
    any_site.block(category="Drinks > Wine")
    any_site.block(category="drinks>wine")
    assert len(any_site.blocks()) == 1
    any_site.block(category="Drinks / Wine", remove=True)
    assert any_site.blocks() == []
