"""`match`: a page's most relevant ads, under the same eligibility rules as a decision."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field

from wantads.auction.ad_request import AdRequest
from wantads.auction.eligibility import MATCH_RULES, Eligibility
from wantads.auction.market import Market
from wantads.auction.page_context import PageContext, ResolvedPage, page_context
from wantads.matching.candidates import Candidate, MatchedAd, Matches
from wantads.matching.index.ad_columns import Ad
from wantads.matching.index.inventory import Inventory
from wantads.matching.match_options import MatchOptions
from wantads.matching.methods import METHODS
from wantads.matching.page_features import extract_features
from wantads.matching.profiles import Profile, stated_profile
from wantads.matching.ranker import Ranker, Ranking, Resources, rankings_for
from wantads.reading.page_reader import language_note
from wantads.reading.readers import read_in_batches
from wantads.text.languages import checked_languages
from wantads.text.page import PlainPage

_SEARCH_SIZES = (40, 300, 2500)  # the next is tried when the rules refuse too many ads


@dataclass(frozen=True)
class PageMatcher:
    """Matches pages with an `inventory`. A site also gives its `market` and authors' profiles."""

    inventory: Inventory
    resources: Resources
    market: Market = field(default_factory=Market)
    profile_of: Callable[[str], Profile] = lambda author: Profile()

    def read(self, pages: Iterable[PlainPage], options: MatchOptions) -> Iterator[ResolvedPage]:
        """Read pages that are not a site's posts, as far as the method in `options` needs."""
        encoder = None if METHODS[options.method].from_paper else self.resources.encoder
        for batch in read_in_batches(pages, self.resources.encoder, ()):
            for read, features in zip(batch, extract_features(batch, encoder), strict=True):
                yield ResolvedPage(read.page, features)

    def match(self, pages: Iterable[ResolvedPage], options: MatchOptions) -> Iterator[Matches]:
        """Yield the best ads for each page."""
        ranker = METHODS[options.method].load(self.resources, options)
        languages = checked_languages(options.allow_languages)
        stated = None
        if interests := options.profile:
            stated = stated_profile(
                interests if isinstance(interests, str) else ", ".join(interests)
            )
        for page in pages:
            author = page.page.author
            profile = stated or (self.profile_of(author) if author else Profile())
            yield self.match_page(page, profile, ranker, languages, options.top)

    def match_page(
        self,
        resolved: ResolvedPage,
        profile: Profile,
        ranker: Ranker,
        languages: Collection[str],
        top: int,
    ) -> Matches:
        """Return the `top` eligible ads from the first of the `ranker`'s rankings that has any."""
        page, features = resolved.page, resolved.features
        if page.error or features is None:
            return Matches(page.id, sensitive=True, read=False, error=page.error)
        context = page_context(resolved, languages, self.inventory)
        rankings = []
        if not context.held_back or self.inventory.sensitive_ok.any():
            rankings = rankings_for(features, profile, ranker)
        level = rankings[0].level if rankings else features.level
        ads: list[MatchedAd] = []
        for ranking in rankings:
            if ads := self._eligible_ads(ranking, context, top):
                level = ranking.level
                break
        note = context.held_back.value if context.held_back else None
        if not features.read and not resolved.override:
            note = language_note(features.language, allowed=not context.held_back)
        return Matches(
            page.id,
            level,
            tuple(ads),
            sensitive=bool(context.held_back),
            language=features.language,
            read=features.read,
            note=note,
            classes=features.classes if context.held_back else (),
        )

    def _eligible_ads(self, ranking: Ranking, page: PageContext, top: int) -> list[MatchedAd]:
        inventory = self.inventory
        allowed = inventory.sensitive_ok if page.held_back else inventory.live
        for size in _SEARCH_SIZES:
            eligibility = Eligibility(AdRequest(page), self.market, MATCH_RULES)
            ads = []
            refused = 0
            for candidate in ranking.search(inventory, allowed, max(size, 2 * top)):
                creative = inventory.creative(candidate.row)
                if eligibility.refusal(creative):
                    refused += 1
                    continue
                eligibility.shown.append(creative)
                ads.append(_matched_ad(creative.ad, candidate))
                if len(ads) == top:
                    return ads
            if refused < size // 2:
                break
        return ads


def _matched_ad(ad: Ad, candidate: Candidate) -> MatchedAd:
    return MatchedAd(
        id=ad.id,
        title=ad.title,
        score=round(candidate.score, 4),
        why=f"{candidate.level}: {candidate.describe()}",
        level=candidate.level,
        target=candidate.target,
        sentence=candidate.sentence,
        description=ad.description,
        url=ad.url or None,
    )
