"""Fills a request's slots with eligible ads.

Slots go first to what was promised, then to the author's picks, then to relevant ads by expected
revenue, and last to house ads.
"""

from collections.abc import Iterable, Iterator
from random import Random
from typing import Literal, NamedTuple

from wantads.auction.ad_scoring import AdScorer
from wantads.auction.campaigns import Campaign
from wantads.auction.eligibility import Eligibility
from wantads.auction.refusals import CampaignRefusal
from wantads.core.arrays import Rows
from wantads.matching.index.inventory import Creative

Ground = Literal["promised", "picked", "relevant", "explored", "filler", "random"]
# Where any ad would do, these bound the search for one that is eligible.
_CAMPAIGNS_TRIED = 48
_ADS_TRIED_IN_A_CAMPAIGN = 24
_ADS_TRIED_AT_RANDOM = 240


class Slot(NamedTuple):
    """An ad that won a slot, and the ground on which it won."""

    creative: Creative
    campaign: Campaign
    ground: Ground


class Auction:
    """One page view's auction, over the ads that a `scorer` scores. Run it once.

    Attributes:
        slots: The filled slots, in the order in which the page shows them.
    """

    def __init__(self, scorer: AdScorer, rng: Random) -> None:
        self.scorer = scorer
        self.eligibility = Eligibility(scorer.request, scorer.market)
        self.slots: list[Slot] = []
        self._market = scorer.market
        self._catalog = scorer.catalog
        self._count = scorer.request.slot_count
        self._rng = rng

    def run(self) -> None:
        """Fill the slots in the usual order."""
        scorer = self.scorer
        promised_positions = self._fill_promises()
        ranked = scorer.ranked_rows()
        self._fill(sorted(scorer.picks, key=scorer.click_chance, reverse=True), "picked")
        self._fill(ranked, "relevant")
        if self._rng.random() < self._market.exploration:
            self._explore(ranked)
        if self._market.fill_with_house_ads:
            self._fill(self._random_rows(self._market.house_campaigns), "filler")
        # A share was sold of every position, and not just of the first.
        promised = dict(zip(promised_positions, self.slots, strict=False))
        del self.slots[: len(promised)]
        for position in sorted(promised):
            self.slots.insert(position, promised[position])

    def run_at_random(self) -> None:
        """Keep the promises, and fill the other slots with any eligible ad, as a baseline."""
        open_ads = self.scorer.request.page.open_ads
        pool = open_ads.rows if open_ads else range(len(self._catalog.servable))
        places = self._rng.sample(range(len(pool)), min(len(pool), _ADS_TRIED_AT_RANDOM))
        rows = [int(pool[place]) for place in places]
        self._fill_promises()
        servable = (row for row in rows if self._catalog.servable[row])
        self._fill((row for row in servable if self.scorer.offer(row).competes), "random")

    def _fill_promises(self) -> list[int]:
        """Fill the slots that shares and view goals have a claim to. Return their positions."""
        claims = self._draw_shares() + self._market.behind_goal
        if not claims:
            return []
        for campaign_id in claims:
            if len(self.slots) < self._count:
                self._fill_one(self._rows_of_campaign(campaign_id), "promised")
        return self._rng.sample(range(self._count), len(self.slots))

    def _draw_shares(self) -> list[str]:
        """Return a campaign's id for each slot that its share wins on this page.

        The shares that target the page are laid end to end on a line, and a slot is won at each
        whole number. A random start makes that fair, and a campaign wins two slots at once as
        seldom as it can.
        """
        page = self.scorer.request.page
        shares = {
            campaign.id: campaign.share or 0
            for campaign in self._market.with_shares
            if campaign.targets(page.author, page.tags) and len(self._open_rows(campaign.id))
        }
        slots_per_share = self._count / max(sum(shares.values()), 1)
        claims = []
        start = self._rng.random()
        for campaign_id, share in shares.items():
            end = start + share * slots_per_share
            claims += [campaign_id] * (int(end) - int(start))
            start = end
        return claims

    def _rows_of_campaign(self, campaign_id: str) -> Iterator[int]:
        """Yield a campaign's relevant ads, the likeliest to be clicked first, and then others."""
        scorer = self.scorer
        rows = (r for r in scorer.relevant_rows() if scorer.offer(r).campaign.id == campaign_id)
        yield from sorted(rows, key=scorer.click_chance, reverse=True)
        yield from self._random_rows([campaign_id])

    def _random_rows(self, campaign_ids: list[str]) -> Iterator[int]:
        """Yield random ads of these campaigns, which take turns in a random order."""
        if len(campaign_ids) > _CAMPAIGNS_TRIED and self.scorer.request.page.held_back:
            # Few campaigns are open to such a page, and a sample could miss them all.
            campaign_ids = [key for key in campaign_ids if len(self._open_rows(key))]
        drawn = []
        for campaign_id in self._rng.sample(campaign_ids, min(len(campaign_ids), _CAMPAIGNS_TRIED)):
            rows = self._open_rows(campaign_id)
            if len(rows) and not self._campaign_is_refused(rows.item(0)):
                count = min(len(rows), _ADS_TRIED_IN_A_CAMPAIGN)
                drawn.append(rows[self._rng.sample(range(len(rows)), count)].tolist())
                yield drawn[-1][0]
        for turn in range(1, _ADS_TRIED_IN_A_CAMPAIGN):
            yield from (rows[turn] for rows in drawn if turn < len(rows))

    def _open_rows(self, campaign_id: str) -> Rows:
        """Return a campaign's ads that the guard and the page's language leave open."""
        page = self.scorer.request.page
        if page.open_ads:
            return page.open_ads.of_campaign(self._catalog, campaign_id)
        return self._catalog.campaign_rows(campaign_id, bool(page.held_back))

    def _campaign_is_refused(self, row: int) -> bool:
        refusal = self.eligibility.refusal(self._catalog.creative(row))
        return refusal is not None and isinstance(refusal.kind, CampaignRefusal)

    def _explore(self, ranked: list[int]) -> None:
        """Give the last slot to a relevant ad whose click rate is not yet known."""
        if len(self.slots) < self._count or self.slots[-1].ground != "relevant":
            return
        last = self.slots.pop()
        self.eligibility.shown.pop()
        rivals = [
            row
            for row in ranked[ranked.index(last.creative.row) + 1 :]
            if self.scorer.predictor.little_seen[row]
            and self.scorer.offer(row).campaign.is_house == last.campaign.is_house
        ]
        self._rng.shuffle(rivals)
        if not self._fill_one(rivals, "explored"):
            self._fill_one([last.creative.row], "relevant")

    def _fill(self, rows: Iterable[int], ground: Ground) -> None:
        """Fill the free slots with the first eligible ads among `rows`."""
        remaining = iter(rows)
        while len(self.slots) < self._count:
            if not self._fill_one(remaining, ground):
                break

    def _fill_one(self, rows: Iterable[int], ground: Ground) -> bool:
        """Fill the next slot with the first eligible ad among `rows`. Return whether one was."""
        for row in rows:
            creative = self._catalog.creative(row)
            if not self.eligibility.refusal(creative):
                self.eligibility.shown.append(creative)
                self.slots.append(Slot(creative, self.scorer.offer(row).campaign, ground))
                return True
        return False
