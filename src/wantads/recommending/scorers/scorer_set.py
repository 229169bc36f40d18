"""Every score, fitted on one log: an ads' side, and a members' side with a row for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wantads.core.arrays import Floats, Mask, Rows
from wantads.core.kernels.sparse_product import Offsets
from wantads.core.times import DAY, UNDATED
from wantads.recommending.click_log import ClickLog, MemberTraits
from wantads.recommending.scorers import search_bounds
from wantads.recommending.scorers.boosted_filtering import boosted_neighbours
from wantads.recommending.scorers.content_filtering import Embeddings, TfIdf
from wantads.recommending.scorers.latent_factors import AlsSettings, tempered
from wantads.recommending.scorers.neighbour_search import (
    cosine_neighbours,
    equal_votes,
    euclidean_neighbours,
    listed,
)
from wantads.recommending.scorers.newcomers import Groups
from wantads.recommending.scorers.score_kinds import (
    DenseScores,
    FixedScores,
    Scores,
    SparseScores,
    block_size,
)
from wantads.recommending.scorers.social_filtering import circles, most_visited
from wantads.recommending.sparse_matrix import SparseMatrix
from wantads.recommending.training_options import TrainOptions

_SIMILAR_MEMBERS, _SIMILAR_ADS = 50, 600
_SIMILAR_PAIRS = 12_000_000  # in all, which leaves a large inventory fewer for each ad
_SHRINK = 5.0  # clicks
_WITHOUT_CLICKS = (
    "sf",
    "friends",
    "stated",
    "wishes",
    "group",
)  # what a member with none still has
# Half-lives, as shares of the time that the log covers: sites move at very different speeds.
_PACES = {"trending": 1 / 100, "recent": 1 / 16}


@dataclass(frozen=True)
class Tuning:
    als: AlsSettings
    ease: float


@dataclass(frozen=True)
class Latent:
    """Fitted ALS and EASE, for the members in hand."""

    member_factors: Floats
    ad_factors: Floats
    ease_left: SparseMatrix
    ease_right: SparseMatrix


@dataclass(frozen=True)
class MemberRows:
    rows: dict[str, SparseMatrix]
    factors: Floats

    def __len__(self) -> int:
        return len(self.factors)

    @property
    def clicks(self) -> SparseMatrix:
        return self.rows["clicks"]

    def take(self, rows: Rows) -> "MemberRows":
        """Row -1 is a member of whom nothing is known."""
        factors = np.zeros((len(rows), self.factors.shape[1]), np.float32)
        factors[rows >= 0] = self.factors[rows[rows >= 0]]
        return MemberRows({name: matrix.take(rows) for name, matrix in self.rows.items()}, factors)

    def without_clicks(self) -> "MemberRows":
        nobody = self.take(np.full(len(self), -1))
        return replace(
            nobody, rows=nobody.rows | {name: self.rows[name] for name in _WITHOUT_CLICKS}
        )


@dataclass(frozen=True)
class Scorers:
    tf_idf: TfIdf
    embeddings: Embeddings
    groups: Groups
    clicks: SparseMatrix
    recent_clicks: SparseMatrix | None
    similar_ads: SparseMatrix
    ease: SparseMatrix
    factors: Floats
    popularity: dict[str, Offsets]
    most_clicked: Rows | None = None  # in a large log, where the dense scores look for ads

    def described(self, people: Sequence[MemberTraits]) -> dict[str, SparseMatrix]:
        """The rows of `People` that come from what a member says and writes."""
        wishing = np.array([i for i, person in enumerate(people) if person.wishes is not None], int)
        vectors = np.array([people[i].wishes for i in wishing], np.float32)
        wishes = self.embeddings.project(
            vectors.reshape(-1, len(self.embeddings.projection.weights))
        )
        places = np.full(len(people), -1)
        places[wishing] = np.arange(len(wishing))
        return {
            "stated": self.tf_idf.weights_of([person.stated for person in people]),
            "group": self.groups.membership([person.attributes for person in people]),
            "wishes": SparseMatrix.of(wishes).take(places),
        }

    @property
    def block_size(self) -> int:
        """Members to score at once."""
        searched = self.embeddings.ads if self.most_clicked is None else self.most_clicked
        return block_size(len(searched))

    def wishes(self, people: MemberRows) -> DenseScores:
        return DenseScores(
            people.rows["wishes"].scipy.toarray(), self.embeddings.ads, self.most_clicked
        )

    def scores(self, people: MemberRows) -> dict[str, Scores]:
        rows, clicks = people.rows, people.clicks

        def vote(name: str) -> SparseScores:
            """A member with no neighbours borrows those of their group's pseudo-clicks."""
            borrowed = (
                rows["group"].scaled(rows=rows[name].counts == 0).scipy @ self.groups.votes.scipy
            )
            return SparseScores(
                SparseMatrix.of(rows[name].scipy + borrowed) if borrowed.nnz else rows[name],
                self.clicks,
            )

        friends_clicks = self.clicks if self.recent_clicks is None else self.recent_clicks
        return {
            "cbf": self.tf_idf.cbf(clicks, rows["stated"]),
            "cf": vote("cf"),
            "sf": SparseScores(rows["sf"], self.clicks),
            "cbcf": vote("cbcf"),
            "sfcf": vote("sfcf"),
            "als": DenseScores(people.factors, self.factors, self.most_clicked),
            "ease": SparseScores(rows["ease"], self.ease),
            "similar members": SparseScores(rows["similar members"], self.clicks),
            "similar ads": SparseScores(clicks, self.similar_ads),
            "embedding": DenseScores(
                self.embeddings.tastes(clicks), self.embeddings.ads, self.most_clicked
            ),
            "wishes": self.wishes(people),
            "friends": SparseScores(rows["friends"], friends_clicks),
            "group": SparseScores(rows["group"], self.groups.click_rates),
            **{name: FixedScores(offsets) for name, offsets in self.popularity.items()},
        }


def fit_scorers(
    log: ClickLog,
    rows: Rows,
    texts: tuple[TfIdf, Embeddings],
    latent: Latent,
    options: TrainOptions,
) -> tuple[Scorers, MemberRows]:
    """The members' side is prepared for `rows` alone."""
    clicks, everyone = log.clicks, np.arange(log.member_count)
    large, popular = search_bounds.is_large(log.member_count), Offsets.of(clicks.column_sums())
    faded = {name: log.recent_clicks(days) for name, days in _half_lives(log).items()}
    scorers = Scorers(
        *texts,
        groups=Groups.fit(
            {row: p.attributes for row, p in log.people.items()}, clicks, options.cf_k, options.seed
        ),
        clicks=clicks,
        recent_clicks=faded.get("recent"),
        similar_ads=_similar_ads(clicks),
        ease=latent.ease_right,
        factors=latent.ad_factors,
        popularity={"popular": popular}
        | {n: Offsets.of(each.column_sums()) for n, each in faded.items()},
        most_clicked=np.sort(popular.descending[: search_bounds.DENSE_ADS]) if large else None,
    )
    described = scorers.described([log.people.get(row, _NOBODY) for row in everyone.tolist()])
    similar = cosine_neighbours(clicks, rows, _SIMILAR_MEMBERS, bounded=large)
    own = {name: matrix.take(rows) for name, matrix in described.items()} | {
        "clicks": clicks.take(rows),
        "ease": latent.ease_left,
        "similar members": similar.with_values(similar.values**2),
        "friends": circles(log.visits, rows),
    }
    votes = papers_votes(log, rows, scorers.tf_idf, described["stated"], options)
    return scorers, MemberRows(own | dict(votes), latent.member_factors)


def papers_votes(
    log: ClickLog, rows: Rows, tf_idf: TfIdf, stated: SparseMatrix, options: TrainOptions
) -> Mapping[str, SparseMatrix]:
    """Who votes for each member. Votes are real clicks, so only members who have some can."""
    found = papers_neighbours(log, rows, tf_idf, stated, options, log.clicks.counts > 0)
    return {name: equal_votes(neighbours) for name, neighbours in found.items()}


def papers_neighbours(
    log: ClickLog,
    rows: Rows,
    tf_idf: TfIdf,
    stated: SparseMatrix,
    options: TrainOptions,
    voters: Mask,
) -> dict[str, SparseMatrix]:
    """The nearest first. But for SF's, they are found among the `voters`."""
    clicks, friends = log.clicks, equal_votes(most_visited(log.visits, options.sf_k))
    fills = {
        "cbcf": lambda block: tf_idf.cbf(clicks.take(block), stated.take(block)),
        "sfcf": lambda block: SparseScores(friends.take(block), clicks),
    }
    if not len(friends.values):
        del fills["sfcf"]
    found = {
        name: boosted_neighbours(clicks, fill, rows, voters, options.boosted_k)
        for name, fill in fills.items()
    }
    found["cf"] = euclidean_neighbours(clicks.take(rows), rows, clicks, voters, options.cf_k)
    social = dict.fromkeys(("sf", "sfcf"), friends.take(rows))
    return social | {name: listed(each, len(clicks)) for name, each in found.items()}


def _similar_ads(clicks: SparseMatrix) -> SparseMatrix:
    """Cosine neighbours. A click on a rare ad says more about a member than one on a hit."""
    k = min(_SIMILAR_ADS, max(_SIMILAR_PAIRS // clicks.width, 20))
    similar = cosine_neighbours(tempered(clicks).transposed, np.arange(clicks.width), k, _SHRINK)
    return similar.scaled(rows=(clicks.column_sums() + _SHRINK) ** -0.5)


def _half_lives(log: ClickLog) -> dict[str, float]:
    if not log.dated:
        return {}
    times = log.click_events.times[log.click_events.times != UNDATED]
    days = max(float(times.max() - np.quantile(times, 0.05)) / DAY, 1.0)
    return {name: days * share for name, share in _PACES.items()}


_NOBODY = MemberTraits()
