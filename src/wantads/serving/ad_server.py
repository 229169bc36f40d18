"""The one way in for a decision and for a followed link, from Python, a command or HTTP."""

from collections import Counter
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import sqlalchemy as sa
from xxhash import xxh3_64_intdigest

from wantads.auction.allocation import Auction, Slot, Viewer
from wantads.auction.billing import LINK_LIFE, Hit, LinkPayload
from wantads.auction.explanations import explanation, public_why, why_not
from wantads.auction.page_context import NOTES, PageContext
from wantads.core.errors import NotFoundError
from wantads.core.times import now
from wantads.recommending.serving_model import WISHES
from wantads.serving.decision_messages import Decision, DecisionRequest, ServedAd, Visitor
from wantads.serving.event_writer import DecisionRecord, EventWriter
from wantads.serving.snapshot_loader import Snapshot, SnapshotLoader
from wantads.serving.tracking_links import LinkCipher
from wantads.serving.visitors import Address, household, is_crawler, parsed_address
from wantads.sites.site_storage import SiteStorage
from wantads.store.api_keys import site_value
from wantads.store.site_schema import ads
from wantads.text.urls import canonical_url, without_secrets

PREVIEW = "preview"
_NOBODY = Visitor()


class Who(NamedTuple):
    member: str
    personal: bool  # whether anything of theirs may be used or kept
    key: int  # for limits and caps, or 0
    crawler: bool


class AdServer:
    def __init__(
        self,
        storage: SiteStorage,
        reads_posts: bool = True,
        clock: Callable[[], int] = now,
        seed: int | None = None,
    ) -> None:
        self.storage, self.clock, self._rng = storage, clock, Random(seed)
        storage.database.keep_open()
        storage.ledger.keep_open()
        with storage.database.reading() as connection:
            self.links = LinkCipher(site_value(connection, "link secret"))
            self.token_secret = site_value(connection, "token secret")
        self.snapshots = SnapshotLoader(storage, clock, reads_posts)
        self.event_writer = EventWriter(storage, lambda: self.snapshots.snapshot.market.settings)

    def refresh(self) -> None:
        self.snapshots.restock()
        self.snapshots.follow()

    def decide(
        self,
        request: DecisionRequest,
        base_url: str,
        *,
        wait: bool = True,
        hurried: bool = False,
        method: str | None = None,
    ) -> Decision:
        """Unless it may `wait`, it raises NotReadyError where something must first be loaded.

        When `hurried`, a member's changes since the last training are passed over.
        """
        snapshot = self.snapshots.snapshot
        who = self._who(request, snapshot)
        preview = request.preview
        if preview is None:
            preview = request.explain or request.why_not is not None
        experiment, arm = ("", method or "best") if preview or method else self._arm(who, snapshot)
        method = arm.partition(" ")[0]  # a method's second arm has a number
        page = snapshot.stock.pages.placement(request.page, method, wait)
        auction = self._auction(snapshot, page, who, method, wait, hurried)
        fill = auction.at_random if method == "random" else auction.decide
        slots, model = fill(request.count, self._rng), snapshot.stock.learned.model
        viewer, version = _in_the_ledger(who, page, snapshot), model.stamp if model else 0
        shared = page.post, page.author, *viewer, arm, experiment, version
        flag = PREVIEW if preview else "crawler" if who.crawler else ""
        served = [
            self._served(snapshot, auction, slot, place, shared, flag, base_url, request.explain)
            for place, slot in enumerate(slots)
        ]
        if not flag:
            self._note(snapshot, request, page, who, slots)
        missing = request.why_not and why_not(auction, slots, request.why_not)
        return Decision(served, preview, method, NOTES.get(page.state), missing)

    def hit(self, token: str, kind: str, origin: Address | None, invalid: str) -> Hit:
        name, payload = self.links.open(token)
        pseudonym = self.snapshots.snapshot.tables.erased.pseudonyms("address", household(origin))
        return Hit(name, payload, kind, self.clock(), pseudonym, invalid)

    def known_url(self, ad: str) -> str | None:
        catalog = self.snapshots.snapshot.stock.catalog
        row = catalog.ids.row(ad)
        return catalog.creative(row).ad.url if row >= 0 and catalog.servable[row] else None

    def stored_url(self, ad: str) -> str:
        """A link outlives its ad's pause or retirement."""
        with self.storage.database.reading() as connection:
            url = connection.scalar(sa.select(ads.c.url).where(ads.c.id == ad))
        if not url:
            raise NotFoundError("This ad no longer leads anywhere.")
        return str(url)

    def _arm(self, who: Who, snapshot: Snapshot) -> tuple[str, str]:
        """The running experiment, if any, and this visitor's arm of it."""
        if not (experiment := snapshot.tables.experiments):
            return "", "best"
        draw = xxh3_64_intdigest(f"{experiment.name} {who.key or self._rng.random()}".encode())
        return experiment.name, experiment.methods[draw % len(experiment.methods)]

    def _who(self, request: DecisionRequest, snapshot: Snapshot) -> Who:
        visitor, erased = request.visitor or _NOBODY, snapshot.tables.erased
        member, key = request.viewer or "", 0
        if member and (key := erased.pseudonyms("member", member)) in erased.members:
            member, key = "", 0
        if not key and visitor.id:
            key = erased.pseudonyms("visitor", visitor.id)
        elif not key and visitor.ip:
            key = erased.pseudonyms("address", household(parsed_address(str(visitor.ip))))
        refuses = visitor.gpc or visitor.consent is False
        personal = bool(member) and not refuses and snapshot.consent.allows(member)
        crawler = visitor.user_agent is not None and is_crawler(visitor.user_agent)
        return Who(member, personal, key, crawler)

    def _auction(
        self,
        snapshot: Snapshot,
        page: PageContext,
        who: Who,
        method: str,
        wait: bool,
        hurried: bool,
    ) -> Auction:
        tastes, is_author = snapshot.stock.tastes, who.member == page.author != ""
        by_taste = method == "best" and not page.guarded
        viewer = Viewer(
            bool(who.member),
            is_author or not who.personal,
            tastes.fits(who.member, wait, hurried) if by_taste and who.personal else {},
            _views_today(who.member, snapshot) if who.member and snapshot.views_today else {},
        )
        profile = {}
        if by_taste and _has_profile(page.author, snapshot) and (who.personal or not is_author):
            lasting = tastes.fits(page.author, wait, hurried).items()
            profile = {row: fit for row, (fit, reason) in lasting if reason == WISHES}
        return Auction(snapshot.market, page, viewer, profile)

    def _served(
        self,
        snapshot: Snapshot,
        auction: Auction,
        slot: Slot,
        place: int,
        shared: tuple[str, str, str, int, str, str, int],
        flag: str,
        base_url: str,
        explain: bool,
    ) -> ServedAd:
        ad, campaign = slot.creative.ad, slot.campaign
        terms = ad.id, campaign.id, campaign.pricing, campaign.unit_price
        fits = round(100 * slot.page_fit), round(100 * slot.viewer_fit)
        known = place, *fits, auction.authors_lead, slot.picked
        token = self.links.seal(
            LinkPayload._make((self.clock() + LINK_LIFE, *terms, *shared, *known, flag))
        )
        unnamed = snapshot.market.settings.name if campaign.pricing == "house" else campaign.id
        advertiser, image = campaign.advertiser or unnamed, snapshot.tables.images.get(ad.id)
        return ServedAd(
            ad.id,
            ad.title,
            ad.description,
            advertiser,
            campaign.paid_by or advertiser,
            f"{base_url}/v1/view/{token}",
            f"{base_url}/v1/click/{token}",
            public_why(auction, slot),
            image and f"{base_url}/v1/images/{image}",
            explanation(auction, slot, place) if explain else None,
        )

    def _note(
        self,
        snapshot: Snapshot,
        asked: DecisionRequest,
        page: PageContext,
        who: Who,
        slots: list[Slot],
    ) -> None:
        # Reading a sensitive post says too much about the reader to be kept.
        visits = who.personal and who.member != page.author and not page.guarded
        visiting = who.member if visits and _has_profile(page.author, snapshot) else ""
        url = asked.page.url if asked.page and page.state == "unknown" else None
        shown = [(slot.campaign.id, slot.creative.ad.id) for slot in slots]
        unknown = without_secrets(canonical_url(url)) if url else ""
        self.event_writer.note(
            DecisionRecord(
                snapshot.day.name, page.post, page.author, asked.count, shown, visiting, unknown
            )
        )


def _in_the_ledger(who: Who, page: PageContext, snapshot: Snapshot) -> tuple[str, int]:
    """A member's name and key. Where they go unnamed, their usual key would give them away."""
    if not who.member:
        return "", who.key
    if who.personal and not page.guarded:
        return who.member, who.key
    return "", snapshot.tables.erased.pseudonyms.of_member(who.member)[1]


def _views_today(member: str, snapshot: Snapshot) -> Counter[str]:
    keys = snapshot.tables.erased.pseudonyms.of_member(member)
    return sum((Counter(dict(snapshot.views_today.get(key, {}))) for key in keys), Counter[str]())


def _has_profile(member: str, snapshot: Snapshot) -> bool:
    return (
        bool(member) and snapshot.consent.allows(member) and snapshot.tables.erased.spares(member)
    )
