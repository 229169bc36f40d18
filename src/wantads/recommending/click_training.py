"""Trains the click model: tunes on held-out clicks, fits the rankers there, then refits on all.

A score that was computed from the click it is to predict would teach a ranker nothing true, so
the rankers see only scores from scorers that were fitted without the held-out clicks.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from wantads.core.arrays import Array, Floats, Mask, Rows, Strings
from wantads.core.errors import InputError
from wantads.core.parallel import map_blocks, progress
from wantads.core.times import UNDATED
from wantads.recommending.click_log import ClickLog
from wantads.recommending.click_model import Ads, ClickModel, Training
from wantads.recommending.rankers.candidate_pool import Pool, candidates_of, hits_in, ndcg
from wantads.recommending.rankers.ranker_selection import TOP, HeldOut, Rankers, fit_rankers
from wantads.recommending.rankers.score_blend import pool_sizes
from wantads.recommending.scorers.content_filtering import Embeddings, TfIdf
from wantads.recommending.scorers.latent_factors import AlsSettings, Ease, fit_als, tempered
from wantads.recommending.scorers.score_kinds import DenseScores, Scores, SparseScores, block_size
from wantads.recommending.scorers.scorer_set import Latent, MemberRows, Scorers, Tuning, fit_scorers
from wantads.recommending.sparse_matrix import SparseMatrix
from wantads.recommending.training_options import FILTERS, Chinese, TrainOptions

HELD_OUT = 0.2
MOST_MEMBERS = 3000  # in one validation split
ENOUGH_MEMBERS = 800  # with fewer, a further split is made
FEWEST_TO_TUNE = 30
_MOST_SPLITS = 3
_ALS_GRID = (
    AlsSettings(32, 30, 4),
    AlsSettings(32, 8, 2),
    AlsSettings(48, 40, 6),
    AlsSettings(64, 60, 8),
)
_EASE_GRID = (150.0, 40.0, 600.0)
Fit = TypeVar("Fit")


@dataclass(frozen=True)
class Split:
    log: ClickLog  # without the held-out clicks
    rows: Rows  # the members who have some
    later: SparseMatrix  # theirs, on ads that are new to them

    def quality(self, scores: Callable[[Rows], Scores]) -> Array:
        """Each member's nDCG, from scores that are built for a block of positions in `rows`."""
        clicks = self.log.clicks
        everything = np.ones(clicks.width, bool)

        def block(part: slice) -> Rows:
            places = np.arange(part.start, part.stop)
            return scores(places).candidates(TOP, everything, clicks.take(self.rows[places]))[0]

        ads = np.vstack(map_blocks(block, len(self.rows), block_size(clicks.width)))
        return ndcg(hits_in(ads, self.later), self.later.counts)


@dataclass(frozen=True)
class Trained:
    scorers: Scorers
    people: MemberRows
    rankers: Rankers
    tuning: Tuning
    split: str
    visits: int


def train_on(log: ClickLog, options: TrainOptions) -> Trained:
    if options.months:
        log = log.last_months(options.months)
    # One BLAS thread: the work is spread over blocks, and the result doesn't vary with the cores.
    with threadpool_limits(1, "blas"):
        texts = texts_of(log, options.chinese)
        tuning, rankers = tuned_rankers(log, texts, options)
        everyone = np.arange(log.member_count)
        latent = latent_of(log.clicks, everyone, tuning, options.seed)
        scorers, people = fit_scorers(log, everyone, texts, latent, options)
    kind = "none" if not rankers.held_out_members else "later" if log.dated else "random"
    return Trained(scorers, people, rankers, tuning, kind, len(log.visits.values))


def texts_of(log: ClickLog, chinese: Chinese = "words") -> tuple[TfIdf, Embeddings]:
    return TfIdf.fit(log.ad_texts, chinese, log.member_count), Embeddings.fit(log.ad_vectors)


def tuned_rankers(
    log: ClickLog, texts: tuple[TfIdf, Embeddings], options: TrainOptions
) -> tuple[Tuning, Rankers]:
    names, tuning = _scores_for_learners(log, options), Tuning(_ALS_GRID[0], _EASE_GRID[0])
    held_out = []
    with progress("Tuning", None) as advance:
        for number, split in enumerate(_splits(log, options.seed)):
            if number == 0 and len(split.rows) >= FEWEST_TO_TUNE:
                tuning, latent = _tuned(split, options.seed)
            else:
                latent = latent_of(split.log.clicks, split.rows, tuning, options.seed)
            fitted = fit_scorers(split.log, split.rows, texts, latent, options)
            held_out.append(_held_out(split, *fitted))
            advance(1)
    return tuning, fit_rankers(held_out, names, options.seed)


def model_of(
    trained: Trained,
    members: Sequence[str],
    ad_ids: Sequence[str],
    titles: Sequence[str],
    active: Mask,
    clicked: SparseMatrix,
    stamp: int,
) -> ClickModel:
    tuning, count = trained.tuning, len(ad_ids)
    training = Training(
        members=len(members),
        ads=count,
        clicks=len(trained.scorers.clicks.values),
        visits=trained.visits,
        posts_read=0,
        split=trained.split,
        held_out_members=trained.rankers.held_out_members,
        ranker=trained.rankers.chosen,
        settings={f"als_{name}": value for name, value in asdict(tuning.als).items()}
        | {"ease_regularization": tuning.ease},
        ndcg_at_10=trained.rankers.ndcg,
    )
    own = np.arange(count), np.ones(count, np.float32)
    ads = Ads(Strings.of(ad_ids), Strings.of(titles), active, *own)
    parts = trained.scorers, trained.people, trained.rankers
    return ClickModel(Strings.of(members), ads, clicked, *parts, training, stamp)


def _scores_for_learners(log: ClickLog, options: TrainOptions) -> tuple[str, ...]:
    social = {"sf", "sfcf"}
    if not len(log.visits.values) and social & set(options.learned_scores):
        raise InputError(
            "SF and SFCF need visits or friendships. Add them with: wantads import visits FILE"
        )
    usable = [name for name in FILTERS if len(log.visits.values) or name not in social]
    return tuple(options.learned_scores or usable)


def _splits(log: ClickLog, seed: int) -> Iterator[Split]:
    """The latest clicks where there are times, and then those before them; else random ones."""
    rng, members = np.random.default_rng(seed), 0
    for number in range(_MOST_SPLITS):
        earlier, later = _by_time(log, number) if log.dated else _at_random(log, rng)
        unseen = SparseMatrix.of((later.clicks.scipy - earlier.clicks.scipy) > 0)
        rows = np.flatnonzero(unseen.counts)
        if not len(rows) or not len(earlier.clicks.values):
            return
        rows = np.sort(rng.permutation(rows)[:MOST_MEMBERS])
        yield Split(earlier, rows, unseen.take(rows))
        members += int(np.count_nonzero(earlier.clicks.counts[rows]))
        if members >= ENOUGH_MEMBERS:
            return


def _by_time(log: ClickLog, number: int) -> tuple[ClickLog, ClickLog]:
    """Short stretches, since a model serves only until it is trained again."""
    times = log.click_events.times
    dated = np.sort(times[times != UNDATED])
    share = HELD_OUT / 2
    start = int(dated[int(len(dated) * (1 - share * (number + 1)))])
    end = int(dated[int(len(dated) * (1 - share * number))]) if number else int(dated[-1]) + 1
    if start == dated[0] and not number:  # nearly all clicks share their time, as in a first import
        start = int(dated[dated > start][0])
    return log.before(start), log.before(end)


def _at_random(log: ClickLog, rng: np.random.Generator) -> tuple[ClickLog, ClickLog]:
    """By pair of member and ad, so that a repeated click isn't on both sides."""
    events = log.click_events
    pairs, of_event = np.unique(
        events.members * len(log.ad_texts) + events.targets, return_inverse=True
    )
    return log.with_clicks((rng.random(len(pairs)) >= HELD_OUT)[of_event]), log


def _tuned(split: Split, seed: int) -> tuple[Tuning, Latent]:
    clicks, ease = split.log.clicks, Ease(tempered(split.log.clicks))

    def als_quality(fit: tuple[AlsSettings, Floats, Floats]) -> Array:
        return split.quality(lambda places: DenseScores(fit[1][split.rows[places]], fit[2]))

    def ease_quality(fit: tuple[float, SparseMatrix, SparseMatrix]) -> Array:
        return split.quality(lambda places: SparseScores(fit[1].take(places), fit[2]))

    als, members, ads = _surest(((s, *fit_als(clicks, s, seed)) for s in _ALS_GRID), als_quality)
    strength, left, right = _surest(
        ((s, *ease.factors(s, split.rows)) for s in _EASE_GRID), ease_quality
    )
    return Tuning(als, strength), Latent(members[split.rows], ads, left, right)


def _surest(fits: Iterator[Fit], quality: Callable[[Fit], Array]) -> Fit:
    """The first is the usual best, and another must beat it by more than a standard error."""
    chosen, lead = next(fits), 0.0
    usual = quality(chosen)
    for fit in fits:
        gains = quality(fit) - usual
        if (sure_gain := gains.mean() - gains.std() / np.sqrt(len(gains))) > lead:
            chosen, lead = fit, sure_gain
    return chosen


def latent_of(clicks: SparseMatrix, rows: Rows, tuning: Tuning, seed: int) -> Latent:
    members, ads = fit_als(clicks, tuning.als, seed)
    return Latent(members[rows], ads, *Ease(tempered(clicks)).factors(tuning.ease, rows))


def _held_out(split: Split, scorers: Scorers, people: MemberRows) -> HeldOut:
    # An ad is in a click log because someone clicked it. If all its clicks are held out, a
    # ranker would learn that ads which nobody has clicked are the surest bets.
    clicked: Mask = split.log.clicks.column_sums() > 0

    def pool(members: MemberRows, sizes: dict[str, int]) -> Pool:
        def block(part: slice) -> Pool:
            rows = np.arange(part.start, part.stop)
            scores = scorers.scores(members.take(rows))
            ads = candidates_of(scores, sizes, clicked, people.clicks.take(rows))
            return Pool(ads, {name: each.score(ads) for name, each in scores.items()})

        return Pool.joined(map_blocks(block, len(members), scorers.block_size))

    warm = pool(people, pool_sizes(TOP) | dict.fromkeys(FILTERS, 20))
    cold = pool(people.without_clicks(), pool_sizes(TOP))
    hits = hits_in(warm.ads, split.later), hits_in(cold.ads, split.later)
    return HeldOut(warm, cold, *hits, split.later.counts, people.clicks.counts > 0)
