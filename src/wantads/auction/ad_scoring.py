"""Which ads are relevant to a request, how likely each is to be clicked, and what it would earn."""

import math
from collections.abc import Iterable

from wantads.auction.ad_request import AdRequest
from wantads.auction.click_predictor import ClickPredictor
from wantads.auction.eligibility import Eligibility
from wantads.auction.market import Market, Offer
from wantads.matching.candidates import Candidate
from wantads.matching.index.catalog import Catalog

_SHARE_OF_BEST = 0.4  # stricter than in `match`, since here a price can put a weak fit first
_PROFILE_WEIGHT = 0.5  # of the author's lasting interests, against the page's own words


class AdScorer:
    """Scores the ads of a `catalog`, by their rows, for one `request`.

    Attributes:
        candidates: The ads that suit the page well enough to compete, by row.
        picks: The rows of the ads that the page's author has picked.
    """

    def __init__(
        self, request: AdRequest, market: Market, catalog: Catalog, predictor: ClickPredictor
    ) -> None:
        self.request = request
        self.market = market
        self.catalog = catalog
        self.predictor = predictor
        self._campaign_codes = catalog.campaign_codes.data  # quicker to index than the array
        self._weights = predictor.probability.terms(request.viewer.page_leads)
        page = request.page
        picked = map(catalog.ids.row, market.rules.picks.get(page.author, ()))
        self.picks = [row for row in picked if row >= 0 and catalog.servable[row]]
        self.candidates = self._near_the_best(page.candidates.values())
        # Where the post asks for nothing that is on offer, its author's interests stand in.
        if request.author_fits and not (self.candidates and page.has_targets):
            by_profile = (
                Candidate(row, _PROFILE_WEIGHT * fit, "profile")
                for row, fit in request.author_fits.items()
            )
            self.candidates = self._near_the_best(by_profile) | self.candidates

    def offer(self, row: int) -> Offer:
        """Return the offer of an ad's campaign."""
        return self.market.offer(self.catalog.campaign_ids[self._campaign_codes[row]])

    def relevant_rows(self) -> set[int]:
        """Return the ads that suit the page or the viewer."""
        return self.candidates.keys() | self.request.viewer.fits.keys()

    def ranked_rows(self) -> list[int]:
        """Return the relevant ads that compete: paid before house, then by expected revenue.

        No price puts a weaker fit before an ad for the very thing that the author wants.
        """
        ranked = []
        page_leads = self.request.viewer.page_leads
        weaker = self._weaker_than_a_want()
        for row in self.relevant_rows():
            offer = self.offer(row)
            if offer.competes:
                chance = self.click_chance(row)
                revenue = offer.per_view + offer.per_click * chance
                comes_later = page_leads and row not in self.candidates
                suits_the_viewer = not page_leads and self.viewer_fit(row) > 0
                is_weak = row in weaker and not suits_the_viewer
                tier = is_weak, offer.campaign.is_house, comes_later
                ranked.append((tier, -revenue, -chance, row))
        return [row for *_, row in sorted(ranked)]

    def page_fit(self, row: int) -> float:
        """Return how well an ad suits the page, or 0 if it is not a candidate."""
        candidate = self.candidates.get(row)
        return candidate.score if candidate else 0.0

    def viewer_fit(self, row: int) -> float:
        """Return how well an ad suits the viewer, or 0 if it is not among their own ads."""
        fit = self.request.viewer.fits.get(row)
        return fit.score if fit else 0.0

    def click_chance(self, row: int, position: int = 0) -> float:
        """Return the probability that an ad is clicked if it is shown at `position`."""
        page_weight, viewer_weight, pick_weight = self._weights
        probability = self.predictor.probability
        logit = probability.base + probability.positions[position] + self.predictor.biases.item(row)
        logit += page_weight * self.page_fit(row) + viewer_weight * self.viewer_fit(row)
        if row in self.picks:
            logit += pick_weight
        return 1 / (1 + math.exp(-logit))

    def _weaker_than_a_want(self) -> set[int]:
        """Return the other relevant ads that fit less well than one which was asked for."""
        asked_for = {row for row, each in self.candidates.items() if each.is_asked_for}
        fits = [self.page_fit(row) for row in asked_for if self.offer(row).competes]
        if not fits:
            return set()
        best = max(fits)
        return {row for row in self.relevant_rows() - asked_for if self.page_fit(row) < best}

    def _near_the_best(self, candidates: Iterable[Candidate]) -> dict[int, Candidate]:
        """Keep those close to the best ad that may run, so a spent budget doesn't empty a page."""
        eligibility = Eligibility(self.request, self.market)
        kept = {}
        floor = None
        for candidate in candidates:
            if floor is not None and candidate.score < floor:
                break
            kept[candidate.row] = candidate
            sets_the_floor = floor is None and self.offer(candidate.row).competes
            if sets_the_floor and not eligibility.refusal(self.catalog.creative(candidate.row)):
                floor = _SHARE_OF_BEST * candidate.score
        return kept
