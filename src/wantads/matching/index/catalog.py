"""An inventory as serving needs it: with its ads found by id and by campaign."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from wantads.core.arrays import Mask, Rows, read_only, starts_of
from wantads.core.ids import IdIndex, hash_ids
from wantads.matching.index.inventory import Inventory

RECENT_ADS = 200  # a shortlist that has missed this many changed ads is built again


class Catalog:
    """Indexes an inventory for the ad server.

    Args:
        inventory: The site's active ads.
        stamp: The stamp of the latest change to the ads.
        recent: The ids and stamps of the `RECENT_ADS` ads that changed last, the latest first.

    Attributes:
        servable: The ads that are active and have a url.
        campaign_codes: For each ad, its campaign's position in `campaign_ids`.
    """

    def __init__(self, inventory: Inventory, stamp: int, recent: Sequence[tuple[str, int]]) -> None:
        self.inventory = inventory
        self.stamp = stamp
        self._recent = recent
        self.creative = inventory.creative
        segments = inventory.base.ads, inventory.tail.ads
        self.ids = IdIndex.of(hash_ids(chain.from_iterable(ads.id for ads in segments)))
        codes: dict[str, int] = {}
        campaigns = chain.from_iterable(ads.campaign for ads in segments)
        self.campaign_codes = np.fromiter((codes.setdefault(c, len(codes)) for c in campaigns), int)
        self.campaign_ids = list(codes)
        has_url = np.concatenate([np.diff(ads.url.starts) > 0 for ads in segments])
        self.servable = read_only(inventory.live & has_url)
        self._by_campaign = self._group_by_campaign(self.servable)
        self._sensitive_ok_by_campaign = self._group_by_campaign(self.open_to(held_back=True))

    def open_to(self, held_back: bool) -> Mask:
        """Return the servable ads, or for a page that is `held_back` the sensitive_ok ones."""
        return self.servable & self.inventory.sensitive_ok if held_back else self.servable

    def campaign_rows(self, campaign: str, held_back: bool) -> Rows:
        """Return the rows of `open_to` that are in a `campaign` of `campaign_ids`."""
        return (self._sensitive_ok_by_campaign if held_back else self._by_campaign)[campaign]

    def servable_rows(self, hashes: Rows) -> Rows:
        """Return the row for each hash of an id, or -1 if the ad is unknown or not servable."""
        rows = self.ids.rows_of(hashes)
        return np.where(np.append(self.servable, False)[rows], rows, -1)

    def changed_since(self, stamp: int) -> list[str] | None:
        """Return the ids of the ads that changed after `stamp`, or None if too many did."""
        changed = [ad for ad, changed_at in self._recent if changed_at > stamp]
        return changed if len(changed) < RECENT_ADS else None

    @property
    def oldest_known_stamp(self) -> int:
        """The oldest stamp for which `changed_since` has an answer."""
        return self._recent[-1][1] if len(self._recent) >= RECENT_ADS else 0

    def _group_by_campaign(self, ads: Mask) -> dict[str, Rows]:
        rows = np.flatnonzero(ads)
        codes = self.campaign_codes[rows]
        ends = starts_of(np.bincount(codes, minlength=len(self.campaign_ids)))[1:]
        groups = np.split(rows[np.argsort(codes, kind="stable")], ends)[:-1]
        return dict(zip(self.campaign_ids, groups, strict=True))
