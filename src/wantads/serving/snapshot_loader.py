"""Follows the store, and keeps one consistent snapshot for requests to read without waiting.

Quick changes and slow ones are followed apart, so that embedding an import delays no pause.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from wantads.auction.campaigns import Campaign, Delivery
from wantads.auction.market import AlignedModel, Market
from wantads.auction.publisher_rules import PublisherRules
from wantads.core.errors import ModelError
from wantads.core.settings import Settings
from wantads.core.times import Day, day_at
from wantads.matching.index.catalog import Catalog
from wantads.serving.member_scores import Consent, MemberScores
from wantads.serving.page_contexts import PageContexts
from wantads.sites.site_inventory import site_catalog
from wantads.sites.site_storage import SiteStorage
from wantads.sites.site_training import load_serving_model
from wantads.store import (
    api_keys,
    ledger_entries,
    model_folders,
    page_records,
    rule_queries,
    site_schema,
)
from wantads.store.api_keys import ErasedMembers
from wantads.store.database import latest_stamp

_EVENTS_A_ROUND = 100_000


class RunningExperiment(NamedTuple):
    name: str
    methods: list[str]


def running_experiment(connection: sa.Connection) -> RunningExperiment | None:
    row = connection.execute(site_schema.experiments.select().filter_by(stopped=None)).first()
    return None if row is None else RunningExperiment(row.name, row.methods.split(","))


def _image_names(connection: sa.Connection) -> dict[str, str]:
    return dict(
        connection.execute(sa.select(site_schema.images.c.ad, site_schema.images.c.name)).all()
    )


# Small tables, each loaded whole when a change names it.
_LOADERS: dict[str, Callable[[sa.Connection], Any]] = {
    "campaigns": rule_queries.campaigns_of,
    "rules": rule_queries.rules_of,
    "keys": api_keys.valid_digests,
    "erased": ErasedMembers.of,
    "images": _image_names,
    "experiments": running_experiment,
}


@dataclass(frozen=True)
class Tables:
    campaigns: Mapping[str, Campaign]
    rules: PublisherRules
    keys: frozenset[str]
    erased: ErasedMembers
    images: Mapping[str, str]
    experiments: RunningExperiment | None


@dataclass(frozen=True)
class Stock:
    """What is slow to make."""

    catalog: Catalog
    model_folder: Path | None
    learned: AlignedModel
    settings: Settings
    pages: PageContexts
    tastes: MemberScores


@dataclass(frozen=True)
class Snapshot:
    market: Market
    day: Day
    tables: Tables
    stock: Stock
    consent: Consent
    views_today: Mapping[int, Mapping[str, int]]  # by visitor, on campaigns that have a cap

    @property
    def catalog(self) -> Catalog:
        return self.stock.catalog

    @property
    def settings(self) -> Settings:
        return self.market.settings

    @property
    def campaigns(self) -> Mapping[str, Campaign]:
        return self.tables.campaigns

    @property
    def key_hashes(self) -> frozenset[str]:
        return self.tables.keys

    @property
    def image_names(self) -> Mapping[str, str]:
        return self.tables.images


class Exposures:
    """Today's views of capped campaigns, by following the ledger's newest events."""

    def __init__(self, day: Day, capped: frozenset[str]) -> None:
        self.scope, self._number = (day, capped), day.start - 1
        self.views: dict[int, Counter[str]] = defaultdict(Counter)

    def catch_up(self, connection: sa.Connection, most: int | None) -> None:
        day, capped = self.scope
        if capped:
            last = ledger_entries.number_after(connection, self._number, most)
            for visitor, campaign in ledger_entries.views_between(
                connection, self._number, last, day.name, capped
            ):
                self.views[visitor][campaign] += 1
            self._number = last


class SnapshotLoader:
    snapshot: Snapshot

    def __init__(self, storage: SiteStorage, clock: Callable[[], int], reads_posts: bool) -> None:
        self._storage, self._clock, self._reads_posts = storage, clock, reads_posts
        self._quick, self._slow = threading.Lock(), threading.Lock()
        self._stamp, self._stopped = 0, frozenset[str]()
        self._exposures: Exposures | None = None
        self._deliveries: Mapping[str, Delivery] = {}
        self._stock = self._restocked(None)
        self._followed: Stock | None = None
        self.follow()

    def follow(self) -> None:
        """Campaigns, spend, rules, keys, pauses, opt-outs and posts."""
        with self._quick:
            stock = self._stock
            try:
                with self._storage.database.reading() as connection:
                    self._follow_site(connection, stock)
                self._follow_ledger(stock.settings)
            finally:
                if self._followed:  # even without the store, campaigns must end on time
                    self._publish(self._followed)

    def restock(self) -> None:
        """The ads, the model and the settings."""
        with self._slow:
            self._stock = self._restocked(self._stock)

    def _restocked(self, old: Stock | None) -> Stock:
        storage = self._storage
        settings, folder = storage.settings, model_folders.current_model(storage.folder)
        with storage.database.reading() as connection:
            same_ads = old and latest_stamp(connection, "ads") == old.catalog.stamp
        if old and same_ads and (folder, settings) == (old.model_folder, old.settings):
            return old
        catalog = old.catalog if old and same_ads else site_catalog(storage.database, storage.cache)
        model = old.learned.model if old else None
        if not old or folder != old.model_folder:
            try:
                model = load_serving_model(folder)
            except ModelError:
                if not old:
                    raise
                # Serving goes on with the model in hand, and doesn't try this one again.
                self._stock = replace(old, model_folder=folder)
                raise
        learned = AlignedModel.of(model, catalog)
        pages = PageContexts(storage, catalog, settings, self._reads_posts)
        if old and same_ads and settings == old.settings:
            pages = old.pages
        return Stock(
            catalog,
            folder,
            learned,
            settings,
            pages,
            MemberScores(storage, folder, learned, catalog),
        )

    def _follow_site(self, connection: sa.Connection, stock: Stock) -> None:
        stamp, before = latest_stamp(connection), self._followed
        if stamp == self._stamp and stock is before:
            return
        changes = sa.select(site_schema.changes.c.subject).where(
            site_schema.changes.c.stamp > self._stamp
        )
        subjects = set(connection.scalars(changes.distinct()) if before else _LOADERS)
        loaded = {name: load(connection) for name, load in _LOADERS.items() if name in subjects}
        self._tables: Tables = replace(self._tables, **loaded) if before else Tables(**loaded)
        consent = (
            self._consent
            if before and before.settings == stock.settings
            else Consent(stock.settings)
        )
        consent.catch_up(connection, stamp)
        self._consent: Consent = consent
        if "ads" in subjects or stock is not before:
            ads = site_schema.ads.c
            stopped = sa.select(ads.id).where(
                ads.changed > stock.catalog.stamp, ads.status != "active"
            )
            self._stopped = frozenset(connection.scalars(stopped))
        if before and subjects & {"posts", "readings"}:
            posts = [row.id for row in page_records.changed_since(connection, self._stamp)]
            stock.pages.forget(None if "erased" in subjects else posts)
        if "members" in subjects:
            stock.pages.forget_profiles()
        if model := stock.learned.model:
            since = max(self._stamp, model.stamp) if stock is before else model.stamp
            stock.tastes.mark_changed(_members_changed(connection, since))
        self._stamp, self._followed = stamp, stock

    def _follow_ledger(self, settings: Settings) -> None:
        day = day_at(self._clock(), settings.time_zone)
        capped = frozenset(k for k, c in self._tables.campaigns.items() if c.frequency_cap)
        exposures = self._exposures
        if exposures is None or exposures.scope != (day, capped):
            exposures = Exposures(day, capped)
        with self._storage.ledger.reading() as connection:
            self._deliveries = ledger_entries.deliveries(connection, day.name)
            # In steps while serving, since a pause must not wait for a busy day to be counted.
            exposures.catch_up(connection, _EVENTS_A_ROUND if self._exposures else None)
        self._exposures = exposures

    def _publish(self, stock: Stock) -> None:
        tables, moment = self._tables, self._clock()
        market = Market(
            stock.catalog,
            stock.learned,
            tables.campaigns,
            self._deliveries,
            tables.rules,
            stock.settings,
            self._stopped,
            moment,
        )
        views = self._exposures.views if self._exposures else {}
        day = day_at(moment, stock.settings.time_zone)
        self.snapshot = Snapshot(market, day, tables, stock, self._consent, views)


def _members_changed(connection: sa.Connection, stamp: int) -> list[str]:
    listed = sa.select(site_schema.members.c.id).where(site_schema.members.c.changed > stamp)
    authors = (row.author for row in page_records.changed_since(connection, stamp))
    return [*connection.scalars(listed), *filter(None, authors)]
