"""Recommends ads to a block of members, by any method. It does no I/O."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, get_args

import numpy as np

from wantads.core.arrays import Array, Floats, Mask, Rows
from wantads.core.errors import InputError
from wantads.recommending.click_model import ClickModel
from wantads.recommending.rankers.candidate_pool import Pool, candidates_of
from wantads.recommending.rankers.ranker_selection import learned_ranking
from wantads.recommending.rankers.score_blend import SIGNALS, pool_sizes
from wantads.recommending.scorers.click_thresholds import predicts_click, thresholds
from wantads.recommending.scorers.score_kinds import DenseScores, Scores
from wantads.recommending.scorers.scorer_set import MemberRows
from wantads.recommending.sparse_matrix import SparseMatrix
from wantads.recommending.training_options import LEARNERS, ClickMethod, ThresholdRule, check_choice

MOST_ADS = 1000
_BY_TEXT = ("embedding", "wishes")  # the scores that a new ad has of its own
_NEW_ADS = 3  # for each of those: enough to be seen, and too few to crowd out the proven
_SIMILAR = 0.15  # the least cosine that is worth giving as a reason
_NAMES = list(SIGNALS)
_WHYS = dict(enumerate(signal.why for signal in SIGNALS.values())) | {
    -1: "fills the list; nothing links it to this member",
    -2: "a new ad, close to this member's clicks or interests",
}


@dataclass(frozen=True)
class RecommendedAd:
    id: str
    title: str
    score: float
    why: str
    click: bool | None = None  # for the paper's five filters: above the member's threshold


@dataclass(frozen=True)
class Recommendations:
    user: str
    ads: tuple[RecommendedAd, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"user": self.user, "ads": [vars(ad) for ad in self.ads]}


@dataclass(frozen=True)
class RecommendOptions:
    top: int = 10
    method: ClickMethod = "best"
    threshold: ThresholdRule = "mean"

    def __post_init__(self) -> None:
        check_choice("method", self.method, get_args(ClickMethod))
        check_choice("threshold", self.threshold, get_args(ThresholdRule))
        if not isinstance(self.top, int) or not 1 <= self.top <= MOST_ADS:
            raise InputError(f"top is {self.top!r}. Ask for 1 to {MOST_ADS:,} ads.")

    def check_against(self, model: ClickModel) -> None:
        if self.method in ("sf", "sfcf") and not model.training.visits:
            raise InputError(
                f"{self.method.upper()} needs visits or friendships, and the model has none. "
                "Add them with: wantads import visits FILE, and train again."
            )
        if self.method in LEARNERS and model.rankers.learners is None:
            raise InputError(
                f"There were too few clicks to fit {self.method}. Use --method best, "
                "or add more with: wantads import clicks FILE, and train again."
            )


@dataclass(frozen=True)
class Ranked:
    """Member x place, padded with -1."""

    ads: Rows
    scores: Floats
    reasons: Rows  # positions in SIGNALS, or -1 for none
    clicks: Mask | None = None


class _Open(NamedTuple):
    seen: SparseMatrix
    allowed: Mask


def rank_ads(
    model: ClickModel,
    people: MemberRows,
    seen: SparseMatrix,
    allowed: Mask,
    request: RecommendOptions,
) -> Ranked:
    """`seen` and `allowed` cover the ads that came after training too."""
    scores, open_ads = model.scorers.scores(people), _Open(seen, allowed)
    if request.method == "best":
        pool = _pool(model, scores, pool_sizes(request.top), open_ads)
        ranked = _blended(model, pool, people.clicks.counts > 0, request.top)
    else:
        ranked = _by_the_paper(model, scores, people.clicks, open_ads, request)
    return _filled_up(ranked, model.new_ads & allowed, seen)


def _pool(
    model: ClickModel, scores: dict[str, Scores], sizes: dict[str, int], open_ads: _Open
) -> Pool:
    """Only the scores by text reach the ads that came after training."""
    (seen, allowed), new, trained = open_ads, model.new_ads, model.scorers.clicks.width
    by_text = {n: s for n, s in scores.items() if n in _BY_TEXT and isinstance(s, DenseScores)}
    fresh = None
    if by_text and (new & allowed).any():
        unproven = {n: replace(s, among=np.flatnonzero(new & allowed)) for n, s in by_text.items()}
        fresh = candidates_of(unproven, dict.fromkeys(by_text, _NEW_ADS), allowed, seen)
    known = scores | {n: replace(s, right=s.right[:trained]) for n, s in by_text.items()}
    seen_known = SparseMatrix.of(seen.scipy[:, :trained]) if seen.width > trained else seen
    ads = candidates_of(known, sizes, (allowed & ~new)[:trained], seen_known, fresh)
    stand_ins, likeness = np.where(ads < 0, -1, model.ads.stand_ins[ads]), model.ads.likeness[ads]
    borrowed = {n: s.score(stand_ins) * likeness for n, s in scores.items() if n not in by_text}
    return Pool(ads, borrowed | {name: each.score(ads) for name, each in by_text.items()})


def _blended(model: ClickModel, pool: Pool, has_clicks: Mask, top: int) -> Ranked:
    parts = np.zeros((len(SIGNALS), *pool.ads.shape), np.float32)
    for members, blend in ((has_clicks, model.rankers.warm), (~has_clicks, model.rankers.cold)):
        for name, part in blend.contributions(pool.take(members)).items():
            parts[_NAMES.index(name), members] = part
    ranking = parts.sum(axis=0)
    places = pool.best_places(ranking, top)
    ads, found = _at(places, pool.ads, ranking)
    return Ranked(ads, found, _reasons(pool, parts, places))


def _reasons(pool: Pool, parts: Floats, places: Rows) -> Rows:
    """The score that lifts each ad furthest above the member's other candidates, or -1."""
    present = pool.ads >= 0
    sizes = np.maximum(present.sum(axis=1, keepdims=True), 1)
    usual = (parts * present).sum(axis=2, keepdims=True) / sizes
    chosen = np.take_along_axis(parts, places[None], axis=2)
    telling = chosen > 0
    for position, (name, signal) in enumerate(SIGNALS.items()):
        if signal.cosine:
            telling[position] &= np.take_along_axis(pool.scores[name], places, axis=1) >= _SIMILAR
    lifts = np.where(telling, chosen - usual, -np.inf)
    return np.where(telling.any(axis=0), lifts.argmax(axis=0), -1)


def _by_the_paper(
    model: ClickModel,
    scores: dict[str, Scores],
    clicks: SparseMatrix,
    open_ads: _Open,
    request: RecommendOptions,
) -> Ranked:
    method = request.method
    learners = model.rankers.learners if method in LEARNERS else None
    names = learners.names if learners else (method,)
    used = {name: scores[name] for name in (*names, "popular")}
    pool = _pool(model, used, dict.fromkeys(used, max(request.top, 20)), open_ads)
    own = np.array([pool.scores[name] for name in names])
    ranking = learned_ranking(learners, method, pool) if learners else own[0]
    strongest = (own / np.maximum(own.max(axis=2, keepdims=True), 1e-9)).argmax(axis=0)
    # Where the method has nothing to say, the list goes on with what is popular.
    silent, popular = ~(own > 0).any(axis=0), pool.scores["popular"]
    order = np.where(silent, -100 - 1 / (1 + np.log1p(popular)), ranking)
    reasons = np.array([_NAMES.index(name) for name in names])[strongest]
    reasons[silent] = np.where(popular[silent] > 0, _NAMES.index("popular"), -1)
    ads, found, reasons = _at(pool.best_places(order, request.top), pool.ads, ranking, reasons)
    if learners:
        return Ranked(ads, found, reasons)
    limits = thresholds(scores[method], clicks, request.threshold)
    return Ranked(ads, found, reasons, predicts_click(found, limits))


def _filled_up(ranked: Ranked, new: Mask, seen: SparseMatrix) -> Ranked:
    """New ads that nothing speaks for still fill a short list, as when a whole inventory is new."""
    spare = np.flatnonzero(new)
    for member in np.flatnonzero(ranked.ads[:, -1] < 0).tolist() if len(spare) else ():
        gaps = np.flatnonzero(ranked.ads[member] < 0)
        more = np.setdiff1d(spare, np.append(ranked.ads[member], seen.row(member)))[: len(gaps)]
        places = member, gaps[: len(more)]
        lowest = ranked.scores[member, : gaps[0]].min(initial=0)
        ranked.ads[places], ranked.scores[places], ranked.reasons[places] = more, lowest, -1
        if ranked.clicks is not None:
            ranked.clicks[places] = False
    return ranked


def _at(places: Rows, ads: Rows, *others: Array) -> list[Array]:
    picked = [np.take_along_axis(each, places, axis=1) for each in (ads, *others)]
    return [np.where(places >= 0, picked[0], -1), *picked[1:]]


def recommendations_from(
    model: ClickModel, users: Sequence[str], ranked: Ranked
) -> Iterator[Recommendations]:
    rows = np.unique(ranked.ads[ranked.ads >= 0]).tolist()
    shown = {row: (model.ads.ids[row], model.ads.titles[row]) for row in rows}
    reasons = np.where(model.new_ads[ranked.ads] & (ranked.reasons >= 0), -2, ranked.reasons)
    clicks = np.full(ranked.ads.shape, None) if ranked.clicks is None else ranked.clicks
    columns = ranked.ads, ranked.scores.astype(float).round(4), reasons, clicks
    for user, *places in zip(users, *(column.tolist() for column in columns), strict=True):
        ads = [
            RecommendedAd(*shown[row], score, _WHYS[reason], click)
            for row, score, reason, click in zip(*places, strict=True)
            if row >= 0
        ]
        yield Recommendations(user, tuple(ads))
