"""Each member's own few ads, worked out in training, so that a request only looks them up."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wantads.core.arrays import Array, Rows
from wantads.core.ids import IdIndex, hash_ids
from wantads.core.parallel import map_blocks
from wantads.recommending.click_model import ClickModel
from wantads.recommending.click_probability import ClickProbability
from wantads.recommending.rankers.score_blend import SIGNALS
from wantads.recommending.recommendations import RecommendOptions, rank_ads
from wantads.recommending.scorers.scorer_set import MemberRows
from wantads.recommending.sparse_matrix import SparseMatrix

VERSION = 1
WISHES = list(SIGNALS).index("wishes")
_BY_BLEND, _BY_WISHES = 16, 8
_IMPERSONAL = [-1, *(list(SIGNALS).index(name) for name in ("popular", "recent", "trending"))]
_SHARE_OF_BEST = 0.1
_CLOSE, _SURE = 0.25, 0.6  # cosines with a member's wishes


@dataclass(frozen=True)
class MemberAds:
    """Member x place. These are the ads that are above the relevance floor for the member."""

    ads: Array  # the model's rows, or -1
    fits: Array  # in hundredths
    reasons: Array  # positions in SIGNALS

    @classmethod
    def of(cls, model: ClickModel, people: MemberRows, seen: SparseMatrix) -> Self:
        ranked = rank_ads(model, people, seen, model.ads.active, RecommendOptions(_BY_BLEND))
        # The blend was fitted by a softmax, so its scores are logarithms of relative chances.
        shares = np.exp(np.where(ranked.ads >= 0, ranked.scores - ranked.scores[:, :1], -np.inf))
        kept = (shares >= _SHARE_OF_BEST) & ~np.isin(ranked.reasons, [*_IMPERSONAL, WISHES])
        # Wishes stand apart, since they also speak for an author's pages, where clicks must not.
        wishes = model.scorers.wishes(people)
        wished, cosines = wishes.candidates(
            _BY_WISHES, model.ads.active, SparseMatrix.empty(len(seen), seen.width)
        )
        close = cosines >= np.maximum(_CLOSE, cosines[:, :1] / 2)
        ads = np.hstack([np.where(kept, ranked.ads, -1), np.where(close, wished, -1)])
        fits = np.hstack([shares, np.clip(cosines / _SURE, 0, 1)])
        reasons = np.hstack([ranked.reasons, np.full(wished.shape, WISHES)])
        return cls(
            ads.astype(np.int32), np.rint(100 * fits).astype(np.uint8), reasons.astype(np.int8)
        )

    @classmethod
    def of_everyone(cls, model: ClickModel) -> Self:
        def block(part: slice) -> MemberAds:
            rows = np.arange(part.start, part.stop)
            return cls.of(model, model.people.take(rows), model.clicked.take(rows))

        size = model.scorers.block_size
        blocks = map_blocks(block, len(model.members), size, "Choosing members' ads", remote=True)
        if not blocks:
            return cls(*(np.empty((0, 0), kind) for kind in (np.int32, np.uint8, np.int8)))
        return cls(*(np.vstack([getattr(b, name) for b in blocks]) for name in vars(blocks[0])))


@dataclass(frozen=True)
class ServingModel:
    """The small part of a trained model that every worker maps."""

    members: IdIndex
    ads: Rows  # hashes of their ids
    favourites: MemberAds
    odds: ClickProbability
    stamp: int
    options: dict[str, Any]  # of the training, for the server to repeat

    @classmethod
    def of(cls, model: ClickModel, odds: ClickProbability, options: dict[str, Any]) -> Self:
        ads, favourites = hash_ids(model.ads.ids), MemberAds.of_everyone(model)
        return cls(model.member_rows, ads, favourites, odds, model.stamp, options)
