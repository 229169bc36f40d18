"""Recommends ads to a block of members, by any method. It does no I/O."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from wantads.engine.click_model import ClickModel
from wantads.filtering.matrix import Matrix
from wantads.filtering.options import FILTERS, LEARNERS, ClickMethod, ThresholdRule, check_choice
from wantads.filtering.scorers import People
from wantads.filtering.scores import DenseScores, Scores
from wantads.filtering.thresholds import predicts_click, thresholds
from wantads.foundation.arrays import Array, Floats, Mask, Rows
from wantads.foundation.errors import InputError
from wantads.ranking.blend import SIGNALS, pool_sizes
from wantads.ranking.pool import Pool, candidates_of
from wantads.ranking.selection import learned_ranking

MOST_ADS = 1000
_BY_TEXT = ("embedding", "wishes")  # the scores that a new ad has of its own
_NEW_ADS = 3  # for each of those: enough to be seen, and too few to crowd out the proven
_SIMILAR = 0.15  # the least cosine that is worth giving as a reason
_NAMES = list(SIGNALS)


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
class Request:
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
    reasons: Rows  # positions in SIGNALS
    clicks: Mask | None = None


def rank(
    model: ClickModel, people: People, seen: Matrix, allowed: Mask, request: Request
) -> Ranked:
    """`seen` and `allowed` cover the ads that came after training too."""
    scores, top = model.scorers.scores(people), request.top
    if request.method == "best":
        pool = _pool(model, scores, pool_sizes(top), list(scores), seen, allowed)
        return _blended(model, pool, people.clicks.counts > 0, top)
    learners = model.rankers.learners
    names = list(learners.names) if learners and request.method in LEARNERS else [request.method]
    pool = _pool(
        model,
        scores,
        dict.fromkeys([*names, "popular"], max(top, 20)),
        [*names, "popular"],
        seen,
        allowed,
    )
    own = np.array([pool.scores[name] for name in names])
    ranking = (
        learned_ranking(learners, request.method, pool)
        if learners and request.method in LEARNERS
        else own[0]
    )
    # Where the method has nothing to say, the list goes on with what is popular.
    silent = ~(own > 0).any(axis=0)
    places = pool.best_places(
        np.where(silent, -100 - 1 / (1 + np.log1p(pool.scores["popular"])), ranking), top
    )
    strongest = (own / np.maximum(own.max(axis=2, keepdims=True), 1e-9)).argmax(axis=0)
    reasons = np.where(
        silent, _NAMES.index("popular"), np.array([_NAMES.index(n) for n in names])[strongest]
    )
    ads, found, reasons = _at(places, pool.ads, ranking, reasons)
    clicks = None
    if request.method in FILTERS:
        clicks = predicts_click(
            found, thresholds(scores[request.method], people.clicks, request.threshold)
        )
    return Ranked(ads, found, reasons, clicks)


def _pool(
    model: ClickModel,
    scores: dict[str, Scores],
    sizes: dict[str, int],
    names: list[str],
    seen: Matrix,
    allowed: Mask,
) -> Pool:
    ads, trained = model.ads, model.scorers.clicks.width
    new = ads.new | (np.arange(len(allowed)) >= trained)
    by_text = {
        name: each
        for name, each in scores.items()
        if name in _BY_TEXT and isinstance(each, DenseScores)
    }
    fresh = None
    if (new & allowed).any() and "embedding" in names:
        fresh = candidates_of(scores, dict.fromkeys(by_text, _NEW_ADS), new & allowed, seen)
    known = scores | {
        name: DenseScores(each.left, each.right[:trained]) for name, each in by_text.items()
    }
    seen_known = Matrix.of(seen.scipy[:, :trained]) if seen.width > trained else seen
    # Without a click or a wish to tell them apart, new ads still fill a list that is short.
    found = candidates_of(known, sizes, (allowed & ~new)[:trained], seen_known, fresh)
    stand_ins, likeness = np.where(found < 0, -1, ads.stand_ins[found]), ads.likeness[found]
    return Pool(
        found,
        {
            n: scores[n].score(found) if n in _BY_TEXT else scores[n].score(stand_ins) * likeness
            for n in names
        },
    )


def _blended(model: ClickModel, pool: Pool, has_clicks: Mask, top: int) -> Ranked:
    parts = np.zeros((len(SIGNALS), *pool.ads.shape), np.float32)
    for members, blend in ((has_clicks, model.rankers.warm), (~has_clicks, model.rankers.cold)):
        for name, part in blend.contributions(pool.take(members)).items():
            parts[_NAMES.index(name), members] = part
    ranking = parts.sum(axis=0)
    places = pool.best_places(ranking, top)
    # The reason is the score that lifts an ad furthest above the member's other candidates.
    present = pool.ads >= 0
    usual = (parts * present).sum(axis=2, keepdims=True) / np.maximum(
        present.sum(axis=1, keepdims=True), 1
    )
    chosen = np.take_along_axis(parts, places[None], axis=2)
    telling = chosen > 0
    for name in (name for name, signal in SIGNALS.items() if signal.cosine):
        telling[_NAMES.index(name)] &= (
            np.take_along_axis(pool.scores[name], places, axis=1) >= _SIMILAR
        )
    lifts = np.where(telling, chosen - usual, -np.inf)
    reasons = np.where(telling.any(axis=0), lifts.argmax(axis=0), -1)
    ads, found = _at(places, pool.ads, ranking)
    return Ranked(ads, found, reasons)


def _at(places: Rows, ads: Rows, *others: Array) -> list[Array]:
    picked = [np.take_along_axis(each, places, axis=1) for each in (ads, *others)]
    return [np.where(places >= 0, picked[0], -1), *picked[1:]]


def explained(model: ClickModel, users: Sequence[str], ranked: Ranked) -> Iterator[Recommendations]:
    ads, whys = model.ads, [signal.why for signal in SIGNALS.values()]
    rows = np.unique(ranked.ads[ranked.ads >= 0]).tolist()
    shown = {row: (ads.ids[row], ads.titles[row], bool(ads.new[row])) for row in rows}
    clicks = np.full(ranked.ads.shape, None) if ranked.clicks is None else ranked.clicks
    lists = (
        each.tolist()
        for each in (ranked.ads, ranked.scores.astype(float).round(4), ranked.reasons, clicks)
    )
    for user, *places in zip(users, *lists, strict=True):
        found = []
        for row, score, reason, click in zip(*places, strict=True):
            if row >= 0:
                key, title, new = shown[row]
                why = (
                    whys[reason]
                    if reason >= 0
                    else "fills the list; nothing links it to this member"
                )
                why = (
                    "a new ad, close to this member's clicks or interests"
                    if new and reason >= 0
                    else why
                )
                found.append(RecommendedAd(key, title, score, why, click))
        yield Recommendations(user, tuple(found))
