"""Small random click logs, and the paper's five filters on them."""

import numpy as np

from wantads.core.times import DAY, UNDATED
from wantads.recommending.click_log import ClickLog, Interactions
from wantads.recommending.scorers.content_filtering import TfIdf
from wantads.recommending.scorers.neighbour_search import (
    equal_votes,
)
from wantads.recommending.scorers.paper_neighbours import find_neighbours
from wantads.recommending.scorers.score_kinds import SparseScores
from wantads.recommending.training_options import TrainOptions


def events(counts, times=None):
    members, targets = np.nonzero(counts)
    dated = np.full(len(members), UNDATED) if times is None else times[members, targets]
    return Interactions(members, targets, dated, counts[members, targets])


def random_log(seed, members, ads, dated=False):
    """Small and coarse, so that ties are everywhere."""
    rng = np.random.default_rng(seed)
    clicks = (rng.random((members, ads)) < rng.random((members, 1)) * 0.5).astype(float)
    visits = (
        rng.integers(0, 3, (members, members))
        * (rng.random((members, members)) < 0.3)
        * (1 - np.eye(members))
    )
    texts = [
        " ".join(rng.choice(["tea", "tent", "帐篷", "boot", "map"], rng.integers(0, 4)))
        for _ in range(ads)
    ]
    times = rng.integers(0, 400, clicks.shape) * DAY if dated else None
    vectors = rng.normal(size=(ads, 384)).astype(np.float32)
    return (
        ClickLog(members, texts, vectors, events(clicks, times), events(visits), lambda at: {}),
        clicks,
        visits,
    )


def five_filters(log, k):
    tf_idf, rows = TfIdf.fit(log.ad_texts, "words"), np.arange(log.member_count)
    stated = tf_idf.weights_of([""] * len(rows))
    options = TrainOptions(cf_k=k, sf_k=k, boosted_k=k)
    neighbours = find_neighbours(log, rows, tf_idf, stated, options, log.clicks.counts > 0)
    return {"cbf": tf_idf.cbf(log.clicks, stated)} | {
        name: SparseScores(equal_votes(matrix), log.clicks) for name, matrix in neighbours.items()
    }
