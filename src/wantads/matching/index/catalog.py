"""An inventory as serving needs it: by id and by campaign, with each ad ready to show."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from wantads.core.arrays import Floats, Rows, read_only, starts_of
from wantads.core.ids import IdIndex, hash_ids
from wantads.matching.index.ad_columns import Ad
from wantads.matching.index.inventory import Inventory

RECENT_ADS = 200  # a shortlist that has missed more changes than this is made anew
_CREATIVES_KEPT = 16_384


class Creative(NamedTuple):
    ad: Ad
    vector: Floats
    plain_title: str


class Catalog:
    def __init__(self, inventory: Inventory, stamp: int, recent: Sequence[tuple[str, int]]) -> None:
        """`recent` holds the ids and stamps of the ads that changed last, the latest first."""
        self.inventory, self.stamp, self._recent = inventory, stamp, recent
        parts = inventory.base.ads, inventory.tail.ads
        self.ids = IdIndex.of(hash_ids(chain.from_iterable(part.id for part in parts)))
        codes: dict[str, int] = {}
        named = chain.from_iterable(part.campaign for part in parts)
        self.campaign_of = np.fromiter((codes.setdefault(c, len(codes)) for c in named), np.int64)
        self.campaign_ids = list(codes)
        has_url = np.concatenate([np.diff(part.url.starts) > 0 for part in parts])
        self.servable = read_only(inventory.live & has_url)
        self.has_negative_keywords = any(len(part.negative_keywords.utf8) for part in parts)
        self.creative = lru_cache(_CREATIVES_KEPT)(self._creative)
        self._by_campaign = [
            self._grouped(np.flatnonzero(mask))
            for mask in (self.servable, self.servable & inventory.sensitive_ok)
        ]

    def rows_of(self, campaign: int, guarded: bool) -> Rows:
        rows, starts = self._by_campaign[guarded]
        return rows[starts[campaign] : starts[campaign + 1]]

    def servable_rows(self, hashes: Rows) -> Rows:
        """-1 for an ad that is unknown, stopped or without a url."""
        rows = self.ids.rows_of(hashes)
        return np.where(np.append(self.servable, False)[rows], rows, -1)

    def changed_since(self, stamp: int) -> list[str] | None:
        """None when they are too many to know."""
        changed = [key for key, at in self._recent if at > stamp]
        return changed if len(changed) < RECENT_ADS else None

    @property
    def horizon(self) -> int:
        """The oldest stamp that `changed_since` can answer for."""
        return self._recent[-1][1] if len(self._recent) >= RECENT_ADS else 0

    def _grouped(self, rows: Rows) -> tuple[Rows, list[int]]:
        codes = self.campaign_of[rows]
        sizes = np.bincount(codes, minlength=len(self.campaign_ids))
        return rows[np.argsort(codes, kind="stable")], starts_of(sizes).tolist()

    def _creative(self, row: int) -> Creative:
        ad = self.inventory[row]
        return Creative(ad, self.inventory.vector(row), " ".join(ad.title.casefold().split()))
