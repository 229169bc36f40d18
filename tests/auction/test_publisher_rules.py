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
