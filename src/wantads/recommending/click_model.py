"""A trained click model, with its own ids for members and ads."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wantads.core.arrays import Floats, Mask, Rows, Strings
from wantads.core.ids import IdIndex, hash_ids
from wantads.core.kernels.top_k import NOTHING
from wantads.recommending.rankers.ranker_selection import Rankers
from wantads.recommending.scorers.scorer_set import MemberRows, Scorers
from wantads.recommending.sparse_matrix import SparseMatrix

VERSION = 1


@dataclass(frozen=True)
class Training:
    """What was fitted, and how it did on the clicks that were held out."""

    members: int
    ads: int
    clicks: int
    visits: int
    posts_read: int
    split: str  # which clicks were held out: "later", "random" or "none"
    held_out_members: int
    ranker: str  # "blend", or the single score that beat it
    settings: dict[str, float]
    ndcg_at_10: dict[str, float]
    served_views: int = 0  # which the click chance was fitted on
    served_clicks: int = 0

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Ads:
    """A new ad has no clicks to go by, so the clicked ad nearest to its text stands in for it."""

    ids: Strings
    titles: Strings
    active: Mask
    stand_ins: Rows  # an ad's own row, unless it is new
    likeness: Floats  # to its stand-in, from 0 to 1

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.ids)}


@dataclass(frozen=True)
class ClickModel:
    members: Strings
    ads: Ads
    clicked: SparseMatrix  # every click, also those that feed nothing, so that none is recommended
    scorers: Scorers
    people: MemberRows
    rankers: Rankers
    training: Training
    stamp: int  # of the site's latest change when its data was read

    @cached_property
    def member_rows(self) -> IdIndex:
        return IdIndex.of(hash_ids(self.members))

    @cached_property
    def new_ads(self) -> Mask:
        rows = np.arange(len(self.ads.stand_ins))
        return np.asarray((self.ads.stand_ins != rows) | (rows >= self.scorers.clicks.width))

    def with_ads(self, ids: Sequence[str], titles: Sequence[str], vectors: Floats) -> "ClickModel":
        """With ads that came after training."""
        ads, embeddings, count = self.ads, self.scorers.embeddings, len(self.ads.ids)
        rows = np.arange(count, count + len(ids))
        embeddings = replace(
            embeddings, ads=np.vstack([embeddings.ads, embeddings.project(vectors)])
        )
        ads = Ads(
            Strings.of([*ads.ids, *ids]),
            Strings.of([*ads.titles, *titles]),
            np.concatenate([ads.active, np.ones(len(ids), bool)]),
            np.concatenate([ads.stand_ins, rows]),
            np.concatenate([ads.likeness, np.ones(len(ids), np.float32)]),
        )
        return replace(
            self, ads=ads, scorers=replace(self.scorers, embeddings=embeddings)
        ).with_stand_ins(rows)

    def with_stand_ins(self, new: Rows) -> "ClickModel":
        vectors, trained = self.scorers.embeddings.ads, self.scorers.clicks.width
        offsets = np.where(self.scorers.popularity["popular"].values > 0, np.float32(0), NOTHING)
        stand_ins, likeness = self.ads.stand_ins.copy(), self.ads.likeness.copy()
        for start in range(0, len(new), 32):
            rows = new[start : start + 32]
            cosines = vectors[rows] @ vectors[:trained].T + offsets
            stand_ins[rows] = cosines.argmax(axis=1)
            likeness[rows] = np.sqrt(np.clip(cosines.max(axis=1), 0, 1))
        return replace(self, ads=replace(self.ads, stand_ins=stand_ins, likeness=likeness))
