"""Each member's own ads: from the trained model, or worked out again if the member has changed."""

import logging
from collections.abc import Iterable
from functools import cached_property, partial
from pathlib import Path

from wantads.auction.ad_request import MemberFit
from wantads.auction.click_predictor import ClickPredictor
from wantads.core.arrays import Rows
from wantads.core.errors import WantadsError
from wantads.core.ids import hash_ids
from wantads.matching.index.catalog import Catalog
from wantads.recommending.serving_model import CLICKED_WISH, WISHES, MemberAds
from wantads.serving.loading_cache import LoadingCache
from wantads.sites.recommender import Recommender
from wantads.sites.site_storage import SiteStorage
from wantads.sites.site_training import load_model
from wantads.store.change_stamps import latest_stamp
from wantads.store.member_queries import clicked_ads
from wantads.store.recent_clicks import RecentClicks

log = logging.getLogger("wantads")


class MemberScores:
    """Members' ads by the model in `model_folder`, as rows of one `catalog`."""

    def __init__(
        self,
        storage: SiteStorage,
        model_folder: Path | None,
        predictor: ClickPredictor,
        catalog: Catalog,
    ) -> None:
        self._storage = storage
        self._model_folder = model_folder
        self._predictor = predictor
        self._catalog = catalog
        self._changed: set[str] = set()
        self._rescored: LoadingCache[dict[int, MemberFit]] = LoadingCache(20_000, "member")
        self._trained_at = predictor.model.stamp if predictor.model else 0
        self._clicks_imported_at = self._trained_at
        self._imported_clicks: LoadingCache[frozenset[str]] = LoadingCache(20_000, "store")
        self._served_clicks = RecentClicks(storage.ledger, self._trained_at)
        self.follow_clicks()

    def follow_clicks(self) -> None:
        """Take in the clicks that were served or imported since the last call."""
        if self._predictor.model is None:
            return
        self._served_clicks.catch_up()
        with self._storage.database.reading() as connection:
            stamp = latest_stamp(connection, "clicks")
        if stamp > self._clicks_imported_at:
            self._clicks_imported_at = stamp
            self._imported_clicks.forget()

    def mark_changed(self, members: Iterable[str]) -> None:
        """Note that these `members` have details or posts that the training didn't see."""
        changed = set(members)
        self._changed |= changed
        self._rescored.forget(changed)

    def ads_for(self, member: str, wait: bool, hurried: bool) -> dict[int, MemberFit]:
        """Return the ads that suit a `member`, with those of their wishes that they have clicked.

        When `hurried`, their changes are passed over.

        Raises:
            NotReadyError: The member must be scored again, and the caller can't `wait`.
        """
        return {
            row: fit._replace(signal=WISHES) if fit.signal == CLICKED_WISH else fit
            for row, fit in self._fits_of(member, wait, hurried).items()
        }

    def unclicked_ads_for(self, member: str, wait: bool, hurried: bool) -> dict[int, MemberFit]:
        """Do the same as `ads_for`, without any ad that the `member` has clicked."""
        fits = self._fits_of(member, wait, hurried)
        clicked = self._served_clicks.ads_of(member)
        if fits and self._clicks_imported_at > self._trained_at and not hurried:
            try:
                load = partial(self._load_imported_clicks, member)
                clicked |= self._imported_clicks.get(member, load, wait)
            except WantadsError as error:
                log.warning("A member's imported clicks can't be looked up: %s", error)
        return {
            row: fit
            for row, fit in fits.items()
            if fit.signal != CLICKED_WISH
            and not (clicked and self._catalog.creative(row).ad.id in clicked)
        }

    def _load_imported_clicks(self, member: str) -> frozenset[str]:
        with self._storage.database.reading() as connection:
            return frozenset(clicked_ads(connection, [member])[member])

    def _fits_of(self, member: str, wait: bool, hurried: bool) -> dict[int, MemberFit]:
        model = self._predictor.model
        if model is None:
            return {}
        if member in self._changed and not hurried:
            try:
                return self._rescored.get(member, partial(self._rescore, member), wait)
            except WantadsError as error:
                log.warning("A member's changes must wait for the next training: %s", error)
        member_row = model.members.row(member)
        if member_row < 0:
            return {}
        rows = self._predictor.catalog_rows[model.favourites.ads[member_row]]
        return _fits_by_row(rows, model.favourites, member_row)

    def _rescore(self, member: str) -> dict[int, MemberFit]:
        ids, member_ads = self._recommender.favourites(member)
        return _fits_by_row(self._catalog.servable_rows(hash_ids(ids)), member_ads, 0)

    @cached_property
    def _recommender(self) -> Recommender:
        storage, model = self._storage, load_model(self._model_folder)
        return Recommender(model, storage.database, lambda: storage.settings, storage.cache)


def _fits_by_row(rows: Rows, ads: MemberAds, member_row: int) -> dict[int, MemberFit]:
    hundredths, signals = ads.fits[member_row].tolist(), ads.reasons[member_row].tolist()
    return {
        row: MemberFit(fit / 100, signal)
        for row, fit, signal in zip(rows.tolist(), hundredths, signals, strict=True)
        if row >= 0
    }
