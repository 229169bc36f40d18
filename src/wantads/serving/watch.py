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

from wantads.campaigns.rules import Rules
from wantads.campaigns.terms import Campaign, Delivery
from wantads.engine.catalog import Catalog
from wantads.engine.market import Learned, Market
from wantads.foundation.errors import ModelError
from wantads.foundation.settings import Settings
from wantads.foundation.times import Day, day_at
from wantads.serving.audience import Consent, Tastes
from wantads.serving.pages import Pages
from wantads.sites.home import Home
from wantads.sites.inventory import site_catalog
from wantads.sites.models import load_serving_model
from wantads.store import access, briefs, ledger, models, rules, schema
from wantads.store.access import Erased
from wantads.store.database import latest_stamp

_EVENTS_A_ROUND = 100_000


class Experiment(NamedTuple):
    name: str
    methods: list[str]


def running_experiment(connection: sa.Connection) -> Experiment | None:
    row = connection.execute(schema.experiments.select().filter_by(stopped=None)).first()
    return None if row is None else Experiment(row.name, row.methods.split(","))


def _image_names(connection: sa.Connection) -> dict[str, str]:
    return dict(connection.execute(sa.select(schema.images.c.ad, schema.images.c.name)).all())


# Small tables, each loaded whole when a change names it.
_LOADERS: dict[str, Callable[[sa.Connection], Any]] = {
    "campaigns": rules.campaigns_of,
    "rules": rules.rules_of,
    "keys": access.valid_digests,
    "erased": Erased.of,
    "images": _image_names,
    "experiments": running_experiment,
}


@dataclass(frozen=True)
class Tables:
    campaigns: Mapping[str, Campaign]
    rules: Rules
    keys: frozenset[str]
    erased: Erased
    images: Mapping[str, str]
    experiments: Experiment | None


@dataclass(frozen=True)
class Stock:
    """What is slow to make."""

    catalog: Catalog
    model_folder: Path | None
    learned: Learned
    settings: Settings
    pages: Pages
    tastes: Tastes


@dataclass(frozen=True)
class Snapshot:
    market: Market
    day: Day
    tables: Tables
    stock: Stock
    consent: Consent
    views_today: Mapping[int, Mapping[str, int]]  # by visitor, on campaigns that have a cap


class Exposures:
    """Today's views of capped campaigns, by following the ledger's newest events."""

    def __init__(self, day: Day, capped: frozenset[str]) -> None:
        self.scope, self._number = (day, capped), day.start - 1
        self.views: dict[int, Counter[str]] = defaultdict(Counter)

    def catch_up(self, connection: sa.Connection, most: int | None) -> None:
        day, capped = self.scope
        if capped:
            last = ledger.number_after(connection, self._number, most)
            for visitor, campaign in ledger.views_between(
                connection, self._number, last, day.name, capped
            ):
                self.views[visitor][campaign] += 1
            self._number = last


class Watch:
    snapshot: Snapshot

    def __init__(self, home: Home, clock: Callable[[], int], reads_posts: bool) -> None:
        self._home, self._clock, self._reads_posts = home, clock, reads_posts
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
                with self._home.database.reading() as connection:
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
        home = self._home
        settings, folder = home.settings, models.current_model(home.folder)
        with home.database.reading() as connection:
            same_ads = old and latest_stamp(connection, "ads") == old.catalog.stamp
        if old and same_ads and (folder, settings) == (old.model_folder, old.settings):
            return old
        catalog = old.catalog if old and same_ads else site_catalog(home.database, home.cache)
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
        learned = Learned.of(model, catalog)
        pages = Pages(home, catalog, settings, self._reads_posts)
        if old and same_ads and settings == old.settings:
            pages = old.pages
        return Stock(
            catalog, folder, learned, settings, pages, Tastes(home, folder, learned, catalog)
        )

    def _follow_site(self, connection: sa.Connection, stock: Stock) -> None:
        stamp, before = latest_stamp(connection), self._followed
        if stamp == self._stamp and stock is before:
            return
        changes = sa.select(schema.changes.c.subject).where(schema.changes.c.stamp > self._stamp)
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
            ads = schema.ads.c
            stopped = sa.select(ads.id).where(
                ads.changed > stock.catalog.stamp, ads.status != "active"
            )
            self._stopped = frozenset(connection.scalars(stopped))
        if before and subjects & {"posts", "readings"}:
            posts = [row.id for row in briefs.changed_since(connection, self._stamp)]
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
        with self._home.ledger.reading() as connection:
            self._deliveries = ledger.deliveries(connection, day.name)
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
    listed = sa.select(schema.members.c.id).where(schema.members.c.changed > stamp)
    authors = (row.author for row in briefs.changed_since(connection, stamp))
    return [*connection.scalars(listed), *filter(None, authors)]
