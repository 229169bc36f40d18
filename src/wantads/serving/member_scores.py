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
from wantads.recommending.serving_model import MemberAds
from wantads.serving.loading_cache import LoadingCache
from wantads.sites.recommender import Recommender
from wantads.sites.site_storage import SiteStorage
from wantads.sites.site_training import load_model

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

    def mark_changed(self, members: Iterable[str]) -> None:
        """Note that these `members` have details or posts that the training didn't see."""
        changed = set(members)
        self._changed |= changed
        self._rescored.forget(changed)

    def ads_for(self, member: str, wait: bool, hurried: bool) -> dict[int, MemberFit]:
        """Return the ads that suit a `member`. When `hurried`, their changes are passed over.

        Raises:
            NotReadyError: The member must be scored again, and the caller can't `wait`.
        """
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
