"""Members as a request finds them: whether they allow personalization, and their own ads."""

import logging
from collections.abc import Iterable
from functools import cached_property, partial
from pathlib import Path

import sqlalchemy as sa

from wantads.auction.market import AlignedModel
from wantads.core.arrays import Rows
from wantads.core.errors import WantadsError
from wantads.core.ids import hash_ids
from wantads.core.settings import Settings
from wantads.matching.index.catalog import Catalog
from wantads.recommending.serving_model import MemberAds
from wantads.serving.loading_cache import LoadingCache
from wantads.sites.member_profiles import allows_profile
from wantads.sites.recommender import Recommender
from wantads.sites.site_storage import SiteStorage
from wantads.sites.site_training import load_model
from wantads.store.site_schema import members

Fits = dict[int, tuple[float, int]]
log = logging.getLogger("wantads")


class Consent:
    """Holds only the members who differ from the site's default."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._stamp = settings, -1
        self._exceptions: set[str] = set()

    def allows(self, member: str) -> bool:
        return self._settings.personalize != (member in self._exceptions)

    def catch_up(self, connection: sa.Connection, stamp: int) -> None:
        query = sa.select(*members.c["id", "personalize", "minor"])
        if self._stamp < 0:
            query = query.where(members.c.personalize.is_not(None) | members.c.minor)
        for row in connection.execute(query.where(members.c.changed > self._stamp)).mappings():
            differs = allows_profile(row, self._settings) != self._settings.personalize
            (self._exceptions.add if differs else self._exceptions.discard)(row["id"])
        self._stamp = stamp


class MemberScores:
    """For one model and one catalog."""

    def __init__(
        self, storage: SiteStorage, folder: Path | None, learned: AlignedModel, catalog: Catalog
    ) -> None:
        self._storage, self._folder, self._learned, self._catalog = (
            storage,
            folder,
            learned,
            catalog,
        )
        self._changed: set[str] = set()
        self._anew: LoadingCache[Fits] = LoadingCache(20_000, "member")

    def mark_changed(self, ids: Iterable[str]) -> None:
        """These members have new details or posts, which the training didn't see."""
        changed = set(ids)
        self._changed |= changed
        self._anew.forget(changed)

    def fits(self, member: str, wait: bool, hurried: bool) -> Fits:
        model = self._learned.model
        if model is None:
            return {}
        if member in self._changed and not hurried:
            try:
                return self._anew.get(member, partial(self._worked_out, member), wait)
            except WantadsError as error:
                log.warning("A member's changes wait for the next training: %s", error)
        if (row := model.members.row(member)) < 0:
            return {}
        return _fits(self._learned.rows[model.favourites.ads[row]], model.favourites, row)

    def _worked_out(self, member: str) -> Fits:
        ids, favourites = self._recommender.favourites(member)
        return _fits(self._catalog.servable_rows(hash_ids(ids)), favourites, 0)

    @cached_property
    def _recommender(self) -> Recommender:
        storage = self._storage
        return Recommender(
            load_model(self._folder), storage.database, lambda: storage.settings, storage.cache
        )


def _fits(rows: Rows, favourites: MemberAds, member: int) -> Fits:
    columns = rows.tolist(), favourites.fits[member].tolist(), favourites.reasons[member].tolist()
    return {row: (fit / 100, why) for row, fit, why in zip(*columns, strict=True) if row >= 0}
