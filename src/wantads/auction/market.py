"""Everything that a decision depends on apart from the page and the viewer, at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from wantads.auction import pacing
from wantads.auction.campaigns import HOUSE, Campaign, Delivery
from wantads.auction.publisher_rules import PublisherRules
from wantads.core.arrays import Array, Rows
from wantads.core.settings import Settings
from wantads.core.times import day_at
from wantads.matching.index.catalog import Catalog
from wantads.recommending.click_probability import ClickProbability
from wantads.recommending.serving_model import ServingModel

_LITTLE_SEEN = 1000  # views; at the usual click rates, fewer say nothing about an ad


@dataclass(frozen=True)
class AlignedModel:
    """A trained model, lined up with a catalog's rows."""

    model: ServingModel | None
    rows: Rows  # the catalog's for each of the model's ads, and last a -1 for -1
    biases: Array
    little_seen: Array

    @classmethod
    def of(cls, model: ServingModel | None, catalog: Catalog) -> Self:
        size = len(catalog.servable)
        biases, views, rows = np.zeros(size + 1), np.zeros(size + 1), np.full(1, -1)
        if model:
            seen = catalog.servable_rows(model.odds.ads)
            biases[seen], views[seen] = model.odds.biases, model.odds.views
            rows = np.append(catalog.servable_rows(model.ads), -1)
        return cls(model, rows, biases, views < _LITTLE_SEEN)


class Offer(NamedTuple):
    campaign: Campaign
    refusal: str | None
    per_view: float  # revenue
    per_click: float
    competes: bool  # a campaign that was sold just its share or its goal takes no other slot
    conditional: bool  # on the page or the viewer


@dataclass(frozen=True)
class Market:
    catalog: Catalog
    learned: AlignedModel
    campaigns: Mapping[str, Campaign]
    deliveries: Mapping[str, Delivery]
    rules: PublisherRules
    settings: Settings
    stopped: frozenset[str]  # ads that were stopped after the catalog was made
    now: int
    _offers: dict[int, Offer] = field(default_factory=dict, init=False)

    @cached_property
    def odds(self) -> ClickProbability:
        model = self.learned.model
        served = model is not None and len(model.odds.views)
        return model.odds if model and served else ClickProbability.prior(self.settings.click_prior)

    def offer(self, code: int) -> Offer:
        """`code` is a campaign's position in the catalog."""
        if code not in self._offers:
            self._offers[code] = self._offer(self.catalog.campaign_ids[code])
        return self._offers[code]

    @cached_property
    def shares(self) -> list[tuple[int, float]]:
        return [(code, c.share) for code, c in self._running if c.share]

    @cached_property
    def goals(self) -> list[int]:
        """The campaigns that are behind their view goal, the furthest first."""
        lags = [
            (-pacing.lag(c, self.deliveries.get(c.id, Delivery()), self.now), code)
            for code, c in self._running
            if c.view_goal and not c.share
        ]
        return [code for _, code in sorted(lags)]

    @cached_property
    def house(self) -> list[int]:
        return [code for code, c in self._running if c.pricing == "house" and not c.promised]

    @cached_property
    def _running(self) -> list[tuple[int, Campaign]]:
        """Those that can take a slot without being relevant."""
        found = []
        for code, key in enumerate(self.catalog.campaign_ids):
            campaign = self.campaigns.get(key, HOUSE)
            if (campaign.promised or campaign.pricing == "house") and not self.offer(code).refusal:
                found.append((code, campaign))
        return found

    def _offer(self, key: str) -> Offer:
        campaign = self.campaigns.get(key) if key else HOUSE
        if campaign is None:
            return Offer(Campaign(key), "is not in the campaigns table", 0, 0, False, False)
        day = day_at(self.now, self.settings.time_zone)
        return Offer(
            campaign,
            pacing.refusal(campaign, self.deliveries.get(key, Delivery()), self.now, day),
            campaign.unit_price * (campaign.pricing == "cpm"),
            campaign.unit_price * (campaign.pricing == "cpc"),
            campaign.pricing in ("cpc", "cpm") or not campaign.promised,
            bool(campaign.authors or campaign.tags or campaign.frequency_cap),
        )
