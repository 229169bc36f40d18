"""Pacing, rules, addresses and the click chance, none of which needs a site."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st

from wantads.auction import pacing
from wantads.auction.billing import Hit, LedgerBatch, LinkPayload
from wantads.auction.campaigns import Campaign, Delivery
from wantads.auction.publisher_rules import Block, PublisherRules
from wantads.core.errors import InputError, NotFoundError
from wantads.core.ids import IdIndex, hash_ids
from wantads.core.settings import Settings
from wantads.core.times import DAY, HOUR, day_at, day_named
from wantads.recommending.click_probability import (
    ClickProbability,
    ViewGroups,
    fit_click_probability,
)
from wantads.serving.tracking_links import LinkCipher
from wantads.serving.visitors import client_address, household, parsed_address
from wantads.text.urls import canonical_url, matches_pattern, without_secrets

MONDAY = day_named("2026-03-02", "UTC")
NOON = MONDAY.start + 12 * HOUR
CPC = Campaign("c", pricing="cpc", price=100)
TICKET = LinkPayload(
    NOON + DAY, "a", "c", "cpc", 100, "p", "ann", "", 0, "best", "", 0, 0, 50, 0, True, False, ""
)


@pytest.mark.parametrize(
    ("terms", "delivery", "refusal"),
    [
        ({}, Delivery(spend=10**12), None),
        ({"status": "paused"}, Delivery(), "is paused"),
        ({"start": NOON + 1}, Delivery(), "has not started"),
        ({"end": NOON}, Delivery(), "has ended"),
        ({"budget": 250}, Delivery(spend=100), None),
        ({"budget": 250}, Delivery(spend=200), "has spent its budget"),
        ({"budget": 0}, Delivery(), "has spent its budget"),
        ({"daily_budget": 1000}, Delivery(spend=9000, spend_today=500), None),
        ({"daily_budget": 1000}, Delivery(spend_today=600), "pace of today's budget"),
        ({"budget": 1000, "start": NOON - DAY, "end": NOON + 3 * DAY}, Delivery(spend=200), None),
        ({"budget": 1000, "start": NOON - DAY, "end": NOON + 3 * DAY}, Delivery(spend=300), "pace"),
        ({"view_goal": 10}, Delivery(views=9), None),
        ({"view_goal": 10}, Delivery(views=10), "has reached its view goal"),
        ({"pricing": ""}, Delivery(), "no pricing"),
    ],
)
def test_a_refusal_has_its_reason(terms, delivery, refusal):
    found = pacing.refusal(replace(CPC, **terms), delivery, NOON, MONDAY)
    assert found is None if refusal is None else refusal in found


def test_days_follow_daylight_saving():
    spring, autumn = (day_named(day, "Europe/Berlin") for day in ("2026-03-29", "2026-10-25"))
    assert [(day.end - day.start) / HOUR for day in (spring, autumn)] == [23, 25]
    assert day_at(autumn.end - 1, "Europe/Berlin") == autumn
    assert day_at(autumn.end, "Europe/Berlin").name == "2026-10-26"


def test_a_campaign_that_will_fall_short_is_flagged():
    goal = Campaign("c", pricing="flat", view_goal=1000, start=NOON - 2 * DAY, end=NOON + 2 * DAY)
    assert pacing.risk(goal, Delivery(views=480), NOON, 1, (0, 0)) is None
    assert "reach 40% of its view goal" in pacing.risk(goal, Delivery(views=200), NOON, 1, (0, 0))
    assert "no active ad" in pacing.risk(goal, Delivery(views=480), NOON, 0, (0, 0))
    share = Campaign("c", pricing="flat", share=0.5)
    assert "gets 10%" in pacing.risk(share, Delivery(), NOON, 1, (100, 1000))


@given(
    st.integers(0, 900),
    st.none() | st.integers(0, 500),
    st.lists(
        st.tuples(
            st.integers(0, 25),
            st.sampled_from(["view", "click"]),
            st.integers(0, 1),
            st.integers(1, 6),
        )
    ),
)
def test_no_sequence_of_hits_passes_a_budget_or_counts_twice(budget, daily, hits):
    books = LedgerBatch(
        {"c": replace(CPC, budget=budget, daily_budget=daily)}, Settings(), 0, set(), Counter()
    )
    for link, kind, day, address in hits:
        books.enter(Hit(bytes([link]), TICKET, kind, NOON + day * 13 * HOUR, address))
    valid = [event for event in books.entered if not event.invalid]
    assert len({(event.link, event.kind) for event in valid}) == len(valid)
    assert sum(event.charge for event in books.entered) <= budget
    for day in {event.day for event in valid} if daily is not None else ():
        assert sum(event.charge for event in valid if event.day == day) <= daily
    assert [event.number for event in books.entered] == sorted({e.number for e in books.entered})


def test_a_flat_fee_is_earned_by_the_view_and_exactly():
    flat = Campaign("c", pricing="flat", price=1000, view_goal=3)
    books = LedgerBatch({"c": flat}, Settings(), 0, set(), Counter())
    for link in range(4):
        books.enter(Hit(bytes([link]), TICKET._replace(pricing="flat"), "view", NOON, link + 1))
    assert [event.charge for event in books.entered] == [333, 333, 334, 0]


def test_a_flat_fee_fills_a_daily_budget_and_a_late_click_is_no_flood():
    flat = Campaign("c", pricing="flat", price=1000, daily_budget=300)
    books = LedgerBatch({"c": flat}, Settings(), 0, set(), Counter())
    books.enter(Hit(b"a", TICKET._replace(pricing="flat"), "view", NOON, 1))
    assert books.entered[0].charge == 300
    books = LedgerBatch({"c": replace(CPC, budget=300)}, Settings(), 0, set(), Counter())
    outcomes = [books.enter(Hit(bytes([n]), TICKET, "click", NOON, 1 + n % 3)) for n in range(4)]
    assert outcomes == ["counted"] * 4


@given(st.integers(0, 1000), st.permutations("Aa0"), st.text())
def test_a_changed_link_is_refused(place, letters, other):
    links = LinkCipher("ab" * 32)
    token = links.seal(TICKET)
    assert links.open(token)[1] == TICKET
    place %= len(token) - 1  # the last letter has bits to spare
    letter = next(each for each in letters if each != token[place])
    for forged in (token[:place] + letter + token[place + 1 :], token[:place], other):
        with pytest.raises(NotFoundError):
            links.open(forged)
    with pytest.raises(NotFoundError):
        LinkCipher("cd" * 32).open(token)


def test_a_block_covers_its_place_and_a_category_its_branches():
    rules = PublisherRules.of(
        [], [Block.of("ann", category="drinks"), Block.of(post="p", advertiser="ACME")]
    )
    acme = Campaign("c", "Acme")
    assert rules.block_on("q", "ann", "a", "Drinks > Wine", CPC)
    assert rules.block_on("p", "bob", "a", "", acme)
    assert not rules.block_on("q", "bob", "a", "Drinks", acme)
    assert not rules.block_on("q", "ann", "a", "Drinks cabinets", CPC)
    for nonsense in ({}, {"author": "a", "post": "p"}, {"author": "a", "ad": " "}):
        with pytest.raises(InputError):
            Block.of(**nonsense)


def test_one_page_has_one_address():
    spellings = [
        "https://blog.example/café/?b=2&a=1",
        "HTTP://www.Blog.example:80/caf%C3%A9?a=1&utm_source=x&b=2&fbclid=y#top",
        "blog.example/café/index.html?a=1&b=2&m=1",
    ]
    assert {canonical_url(url) for url in spellings} == {"blog.example/café?a=1&b=2"}
    assert canonical_url("https://blog.example/?p=1") != canonical_url("https://blog.example/?p=2")
    assert without_secrets("blog.example/?p=7&token=abc") == "blog.example/?p=7&token="


def test_the_front_page_pattern_does_not_cover_a_post():
    patterns = ["/", "/tag/*", "https://shop.example/*"]
    for url, expected in {
        "https://blog.example/?utm_source=x": True,
        "https://blog.example/tag/tents/2": True,
        "https://shop.example/a": True,
        "https://blog.example/?p=7": False,
        "https://blog.example/tags": False,
    }.items():
        assert matches_pattern(canonical_url(url), patterns) is expected, url


def test_forwarded_addresses_count_only_from_a_trusted_proxy():
    assert str(client_address("10.0.0.1", "192.0.2.9", ())) == "10.0.0.1"
    forged = "192.0.2.1, 192.0.2.9:443, 10.0.0.2"
    assert str(client_address("::ffff:10.0.0.1", forged, ("10.0.0.0/8",))) == "192.0.2.9"
    assert household(parsed_address("2001:db8::1")) == household(parsed_address("[2001:db8::2]:80"))


@given(st.lists(st.text(max_size=3)), st.text(max_size=3))
def test_the_id_index_is_a_dict(ids, asked):
    expected, index = {key: row for row, key in enumerate(ids)}, IdIndex.of(hash_ids(ids))
    assert index.row(asked) == expected.get(asked, -1)
    assert index.rows_of(hash_ids([*ids, asked])).tolist() == [
        expected.get(k, -1) for k in [*ids, asked]
    ]


def test_the_click_chance_is_calibrated_and_allows_for_position():
    rng, size = np.random.default_rng(0), 4000
    ads, fit = rng.integers(0, 3, size), rng.integers(0, 11, size) / 10
    # Ad 2 is as good as ad 0, but is nearly always shown low on the page.
    positions = np.where((ads == 2) == (rng.random(size) < 0.9), 2, 0)
    truth = 1 / (1 + np.exp(5 - 1.2 * fit + 0.6 * positions - 0.8 * (ads == 1)))
    views, lead = np.full(size, 500), np.ones(size, bool)
    shown = ViewGroups(ads, positions, fit, 0 * fit, lead, ~lead, views, rng.binomial(views, truth))
    odds = fit_click_probability(shown, 0.001)
    assert odds.chances(shown) == pytest.approx(truth, rel=0.08)
    assert odds.biases - odds.biases[0] == pytest.approx([0, 0.8, 0], abs=0.08)
    half_fit = shown._replace(page_fits=0 * fit + 0.5, positions=0 * positions)
    assert ClickProbability.prior(0.004).chances(half_fit) == pytest.approx(0.004)
